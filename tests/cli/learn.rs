//! `learn` and `targets` without a server.

use std::fs;

use arboracle_automata::{Dfta, compare, format, on_one_alphabet};
use arboracle_server::bundled;
use serde_json::Value;

use crate::support::{arboracle, run, run_with_input};

fn learn(arguments: &str, code: i32) -> Value {
    run(&mut arboracle(&format!("learn --json {arguments}"))).json(code)
}

fn is_bundled_language(automaton: &Dfta, name: &str) -> bool {
    let (target, automaton) = on_one_alphabet(&bundled::offer(name).unwrap().automaton, automaton).unwrap();
    compare(&target, &automaton).unwrap().is_none()
}

#[test]
fn the_printed_result_is_an_automaton_file_with_counts_and_yields() {
    let ran = run(&mut arboracle("learn copy"));
    assert_eq!(ran.stderr, "", "a pipe gets no progress bar");
    let text = ran.text(0);
    assert!(is_bundled_language(&format::parse_automaton("stdout", &text, None).unwrap(), "copy"));
    assert!(text.contains("aa, bb, aaaa, abab") && text.contains(" EQs") && !text.contains('\x1b'), "{text}");
}

#[test]
fn every_listed_target_is_learned_to_its_minimal_size() {
    let targets = run(&mut arboracle("targets --json")).json(0);
    assert_eq!(targets.as_array().unwrap().len(), bundled::names().count());
    for name in targets.as_array().unwrap().iter().map(|target| target["name"].as_str().unwrap()) {
        let (report, target) = (learn(name, 0), bundled::offer(name).unwrap().automaton);
        assert_eq!(report["outcome"], "equivalent");
        assert_eq!(
            [&report["states"], &report["transitions"]],
            [target.state_count(), target.transition_count()]
        );
    }
}

#[test]
fn the_json_report_has_the_stated_fields_and_prices() {
    let ran = run(&mut arboracle("learn red-black --eq-cost 100 --json"));
    let report: Value = serde_json::from_str(&ran.text(0)).unwrap();
    let mut fields: Vec<&str> = report.as_object().unwrap().keys().map(String::as_str).collect();
    fields.sort_unstable();
    let stated = "algorithm cache_hits cost eq mq mq_nodes outcome requests samples seconds settled_at states target tests transitions";
    assert_eq!(fields.join(" "), stated);
    let count = |name: &str| report[name].as_u64().unwrap();
    assert_eq!(count("cost"), count("mq") + 100 * count("eq"));
}

#[test]
fn every_algorithm_and_method_learns_a_tree_language() {
    let algorithms = arboracle_client::Algorithm::ALL.iter().map(|algorithm| algorithm.name().to_owned());
    let methods = ["subtrees", "contexts", "outer-contexts", "minimize"];
    for choice in algorithms.chain(methods.map(|method| format!("genmulti-table --counterexamples {method}")))
    {
        let report = learn(&format!("arithmetic-mod-3 --policy random --algorithm {choice}"), 0);
        assert_eq!((&report["outcome"], &report["states"]), (&"equivalent".into(), &3.into()), "{choice}");
    }
}

#[test]
fn a_run_without_equivalence_queries_is_judged_at_its_end() {
    for sources in ["mq,positive", "mq,negative", "positive,negative"] {
        let report = learn(&format!("tomita-4 --use {sources}"), 0);
        assert!(report["outcome"] == "equivalent" && report["eq"] == 0 && report["samples"] != 0, "{report}");
    }
    assert_eq!(learn("tomita-4 --use mq", 1)["outcome"], "wrong");
}

/// Every binary word of up to six letters in the StaMinA format, labelled by whether it has an even number of 1s.
fn parity_sample() -> String {
    let row = |number: u32| {
        let letters: String = format!("{number:b}").chars().skip(1).flat_map(|bit| [' ', bit]).collect();
        format!("{}{letters}\n", if number.count_ones() % 2 == 1 { '+' } else { '-' })
    };
    (1..128).map(row).collect()
}

#[test]
fn a_sample_alone_gives_an_unverified_result() {
    for order in ["report", "evidence"] {
        let ran = run_with_input(
            &mut arboracle(&format!("learn --sample - --merge {order} --json")),
            &parity_sample(),
        );
        let report = ran.json(0);
        assert!(
            report["outcome"] == "unverified" && report["states"] == 2 && report["cost"] == 0,
            "{report}"
        );
    }
    run_with_input(&mut arboracle("learn --sample -"), "? 0 1\n").fails_with("no labelled row");
}

#[test]
fn a_teacher_judges_a_sample_of_the_user_s_own_for_free() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("even.fta"), "accepting: e\nε -> e\ne,0 -> e; e,1 -> o; o,0 -> o; o,1 -> e")
        .unwrap();
    let learn = |arguments: &str| {
        run_with_input(
            arboracle(&format!("learn --sample - --json {arguments}")).current_dir(&folder),
            &parity_sample(),
        )
    };
    let report = learn("even.fta --use positive,negative").json(0);
    assert!(report["outcome"] == "equivalent" && report["cost"] == 0, "{report}");
    assert_eq!(learn("tomita-1 --use positive,negative").json(1)["outcome"], "wrong");
    assert_eq!(learn("even.fta").json(0)["outcome"], "equivalent");
}

#[test]
fn a_spent_budget_keeps_the_best_hypothesis() {
    let folder = tempfile::tempdir().unwrap();
    let report =
        run(arboracle("learn multiples-of-7 --budget 8 --json --out part.fta").current_dir(&folder)).json(1);
    assert!(report["outcome"] == "out_of_budget" && report["cost"].as_u64().unwrap() <= 8, "{report}");
    assert_eq!(
        report["states"],
        format::read_automaton(folder.path().join("part.fta")).unwrap().state_count()
    );
}

#[test]
fn a_budget_that_ends_inside_a_sample_still_learns_from_the_paid_trees() {
    let learn =
        |budget: &str| arboracle(&format!("learn arithmetic-mod-3 --use positive,negative --json {budget}"));
    let whole = run(&mut learn("")).json(0)["samples"].as_u64().unwrap();
    let report = run(&mut learn(&format!("--budget {}", whole - 1))).json(1);
    assert!(report["outcome"] == "out_of_budget" && report["samples"] == whole - 1, "{report}");
    assert!(report["states"].as_u64().unwrap() > 1, "{report}");
}

#[test]
fn looking_at_the_learner_asks_nothing() {
    for options in ["avl --eq-cost 100", "tomita-3 --algorithm genmulti-table"] {
        let traced = run(&mut arboracle(&format!("learn {options} --trace --json")));
        assert!(traced.stderr.contains("NEXTDIST"), "{}", traced.stderr);
        assert_eq!(traced.json(0), learn(options, 0));
    }
}

#[test]
fn one_seed_gives_one_result() {
    let seeded = |seed| learn(&format!("well-typed --policy random --seed {seed}"), 0);
    assert_eq!(seeded(1), seeded(1));
    assert_ne!(seeded(1), seeded(2));
}

#[test]
fn a_result_is_saved_in_each_format_and_learned_again() {
    let folder = tempfile::tempdir().unwrap();
    for file in ["a.fta", "a.dot", "a.json", "a.timbuk"] {
        let name = if file.ends_with("timbuk") { "avl" } else { "tomita-5" };
        run(arboracle(&format!("learn {name} --out {file}")).current_dir(&folder)).text(0);
        let path = folder.path().join(file);
        assert!(is_bundled_language(&format::read_automaton(&path).unwrap(), name));
        let from_file = run(arboracle("learn --json").arg(&path)).json(0);
        let from_pipe =
            run_with_input(&mut arboracle("learn - --json"), &fs::read_to_string(path).unwrap()).json(0);
        assert_eq!((&from_file["target"], &from_file["cost"]), (&"a".into(), &from_pipe["cost"]));
    }
}

#[test]
fn mistakes_are_named_before_anything_is_learned_or_lost() {
    let folder = tempfile::tempdir().unwrap();
    let mine = "accepting: q\na -> q\n";
    fs::write(folder.path().join("mine.fta"), mine).unwrap();
    fs::create_dir(folder.path().join("folder.fta")).unwrap();
    for (arguments, cause) in [
        ("tomitta-3", "did you mean `tomita-3`"),
        ("missing.dot", "missing.dot"),
        ("copy --out copy.txt", "must end in"),
        ("copy --out nowhere/copy.fta", "cannot write"),
        ("copy --out folder.fta", "cannot write"),
        ("copy --merge evidence", "--use positive,negative"),
        ("copy --out copy.timbuk", "cannot write"),
        ("mine.fta --out ./mine.fta", "would replace the input"),
        ("copy --counterexamples contexts", "genmulti-table"),
        ("copy --run monday", "needs --server"),
        ("--sample mine.fta --use mq", "need a teacher"),
    ] {
        let ran = run(arboracle(&format!("learn --trace {arguments}")).current_dir(&folder));
        assert_eq!(ran.stdout, "", "{arguments}");
        ran.fails_with(cause);
    }
    assert_eq!(fs::read_to_string(folder.path().join("mine.fta")).unwrap(), mine);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    for arguments in ["learn copy --trace", "targets", "completions bash"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = run(arboracle(arguments).stdout(writer));
        assert_eq!((ran.code, ran.stderr.as_str()), (Some(0), ""), "{arguments}");
    }
}

#[test]
fn completions_and_help_know_the_options() {
    assert!(run(&mut arboracle("completions bash")).text(0).contains("--eq-cost"));
    let help = run(arboracle("learn --help").env("ARBORACLE_TOKEN", "hush")).text(0);
    assert!(help.contains("Examples:") && !help.contains("hush"), "{help}");
}
