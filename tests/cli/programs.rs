//! `learn -- PROGRAM`, with shell scripts as the programs.
#![cfg(unix)]

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Folder, Ran, lines_of_pipe, run, send_signal};

/// The words that hold `ab`.
const HAS_AB: &str = "accepting: Y\nε -> N\nN,a -> A; N,b -> N; A,a -> A; A,b -> Y; Y,a -> Y; Y,b -> Y";
const JUDGE_AB: &str = "case $text in *ab*) true ;; *) false ;; esac";
const WORDS: &str = "learn --letters a,b --out learned.fta --json";

const TERMS: &str = "x = 'x'\nminus = '-{0}'\nlet = \"let\\n {0}\\nin {1}\"";

/// A program for `--lines` that accepts `$text`, which is still a JSON string, if `judge` succeeds.
fn by_lines(judge: &str) -> String {
    format!("while read -r text; do\nif {judge}\nthen echo 1; else echo 0; fi\ndone")
}

fn with_program(script: &str) -> Folder {
    Folder::with(&[("judge.sh", script), ("has-ab.fta", HAS_AB), ("terms.toml", TERMS)])
}

fn learn_words(folder: &Folder, options: &str) -> Ran {
    let tests = if options.contains("--tests") { "" } else { "--tests 100" };
    folder.run(&format!("{WORDS} {tests} {options} -- sh judge.sh"))
}

fn distinct_lines(folder: &Folder, file: &str) -> usize {
    folder.read(file).lines().collect::<BTreeSet<_>>().len()
}

#[test]
fn every_way_to_run_a_program_gives_the_same_model_and_counts() {
    let logging = format!("echo \"$text\" >> asked; {JUDGE_AB}");
    let ways = [
        ("--lines -- sh judge.sh", by_lines(&logging)),
        ("--lines --jobs 3 -- sh judge.sh", by_lines(&logging)),
        ("--jobs 2 -- sh judge.sh", format!("read -r text; echo noise; {logging}")),
        ("-- sh judge.sh {}.c", format!("read -r text < \"${{1%.c}}.c\"; {logging}")),
    ];
    let reports = ways.map(|(options, script)| {
        let folder = with_program(&script);
        let mut report = folder.run(&format!("{WORDS} --tests 100 {options}")).json(0);
        folder.run("equiv learned.fta has-ab.fta").text(0);
        assert_eq!(report["mq"], distinct_lines(&folder, "asked"), "{options}");
        report["target"].take();
        report
    });
    assert!(reports.iter().all(|report| *report == reports[0]), "{reports:#?}");
    assert!(reports[0]["outcome"] == "tested" && reports[0]["eq"] == 0, "{}", reports[0]);
    assert_eq!(reports[0]["state_texts"], json!(["", "a", "ab"]));
}

#[test]
fn a_tree_language_is_shown_as_texts_and_compared_with_another() {
    let folder = with_program(&by_lines("case $text in *--*) false ;; esac"));
    let text = folder.run("learn --templates terms.toml --lines --tests 300 -- sh judge.sh").text(0);
    assert!(text.contains(r#""x", "-x", "let\n x\nin x""#) && !text.contains("equivalent"), "{text}");
    assert!(text.lines().any(|line| line.starts_with("# q1") && line.contains("\"-x\"")), "{text}");
    folder.write("learned.fta", text);
    let rules = "accepting: P M\nx -> P; minus(P) -> M; let(P,P) -> P; let(P,M) -> P; let(M,P) -> P";
    folder.write("other.fta", format!("{rules}; let(M,M) -> P"));
    folder.run("equiv learned.fta other.fta").text(0);

    folder.write("other.fta", format!("{rules}; minus(M) -> P"));
    let compared = folder.run("equiv learned.fta other.fta --templates terms.toml --all --json").json(1);
    let differences = compared["differences"].as_array().unwrap().iter();
    let differences: Value = differences.map(|found| json!([found["accepted_by"], found["text"]])).collect();
    let expected = [["b", "--x"], ["b", "---x"], ["a", "let\n -x\nin -x"], ["a", "-let\n -x\nin -x"]];
    assert_eq!(differences, json!(expected));
    assert_eq!(
        folder.run("yield --automaton other.fta --templates terms.toml -n 3").text(0),
        "\"x\"\n\"-x\"\n\"--x\"\n"
    );
    assert_eq!(folder.run("yield let(x,x) --templates terms.toml").text(0), "let\n x\nin x\n");
    folder.run("equiv avl avl --templates terms.toml").fails_with("no template has the name");
}

#[test]
fn texts_reach_a_program_as_data() {
    let folder = with_program("cat >> asked; echo >> asked");
    let letters = ["--letters", "$(touch ran),';touch ran;'", "--letters", ",", "--separator", "\""];
    run(folder.command("learn --tests 20").args(letters).args(["--", "sh", "judge.sh"])).text(0);
    assert!(folder.read("asked").contains("$(touch ran)\",") && !folder.path("ran").exists());
}

#[test]
fn a_program_that_misbehaves_stops_the_run_with_the_input_the_model_and_the_cache() {
    for (options, misdeed, cause) in [
        ("--lines", "echo oh dear >&2; exit 0", "ended without an answer (exit status: 0)"),
        ("--lines", "echo oh dear >&2; kill -KILL $$", "SIGKILL"),
        ("", "echo oh dear >&2; kill -KILL $$", "SIGKILL"),
        ("--lines", "echo oh dear >&2; sleep 60", "no answer within 2s"),
        ("", "yes oh dear >&2", "no answer within 2s"),
        ("--lines", "echo oh dear >&2; echo yes", r#"printed "yes\n"#),
        ("--lines", "echo oh dear >&2; yes 1", r#"printed "1\n1\n1"#),
        ("--lines", "echo oh dear >&2; cat /dev/zero", "instead of one line"),
    ] {
        let judge =
            format!("echo \"$text\" >> asked; [ $(wc -l < asked) -le 60 ] || {{ {misdeed}; }}; {JUDGE_AB}");
        let folder = with_program(&if options.is_empty() {
            format!("read -r text; {judge}")
        } else {
            by_lines(&judge)
        });
        let ran = learn_words(&folder, &format!("{options} --timeout 2 --cache cache"));
        let input =
            format!("input: \"{}\"\n", folder.read("asked").lines().last().unwrap().trim_matches('"'));
        assert!(ran.stderr.contains(cause) && ran.stderr.contains(&input), "{misdeed}: {ran:#?}");
        assert!(ran.stderr.contains("stderr: oh dear") && ran.stderr.len() < 10_000, "{misdeed}: {ran:#?}");
        let report = ran.json(2);
        assert!(report["outcome"] == "failed" && report["mq"] == 60, "{report}");
        folder.run("equiv learned.fta has-ab.fta").text(0);
        assert_eq!(distinct_lines(&folder, "cache"), 1 + 60);
    }
}

#[test]
fn a_changed_answer_is_named_with_its_text() {
    let once = format!("if [ \"$text\" = '\"ab\"' ]; then mkdir seen; else {JUDGE_AB}; fi");
    learn_words(&with_program(&by_lines(&once)), "--lines")
        .fails_with("changed its answer: it first accepted and later rejected the input \"ab\"");

    // Answers that follow no rule would make the model grow without end.
    let by_turns = by_lines("calls=$((calls + 1)); [ $((calls * calls % 7)) -lt 2 ]");
    learn_words(&with_program(&by_turns), "--lines --max-states 100000").fails_with("changed its answer");
}

#[test]
fn a_stopped_run_resumes_from_its_cache_to_the_result_of_an_undisturbed_one() {
    let folder = with_program(&by_lines(&format!("echo \"$text\" >> asked; {JUDGE_AB}")));
    let whole = learn_words(&folder, "--lines --tests 400").json(0);
    let paid = learn_words(&folder, "--lines --tests 400 --cache cache --budget 300").json(0)["mq"]
        .as_u64()
        .unwrap();
    assert!((200..=300).contains(&paid));
    folder.write("cache", folder.read("cache") + "[\"cut sh");
    folder.write("asked", "");
    assert_eq!(learn_words(&folder, "--lines --tests 400 --cache cache").json(0), whole);
    let rechecked = 50;
    assert!(distinct_lines(&folder, "asked") as u64 <= whole["mq"].as_u64().unwrap() - paid + rechecked);
    assert_eq!(whole["mq"], folder.read("cache").lines().count() - 1);
}

#[test]
fn a_cache_is_refused_for_another_program_and_left_alone() {
    let folder = with_program(". ./part.sh");
    folder.write("part.sh", by_lines(JUDGE_AB));
    learn_words(&folder, "--lines --cache cache").json(0);
    let cache = folder.read("cache");
    learn_words(&folder, "--cache cache").fails_with("for another command, `sh judge.sh` with --lines");
    folder.run(&format!("{WORDS} --lines --cache cache -- sh judge.sh -v")).fails_with("another command");
    folder.write("part.sh", by_lines("false"));
    learn_words(&folder, "--lines --cache cache")
        .fails_with("cannot use the cache cache: the program changed its answer");
    folder.write("judge.sh", by_lines(JUDGE_AB));
    learn_words(&folder, "--lines --cache cache").fails_with("`judge.sh` has changed");
    learn_words(&folder, "--lines --cache has-ab.fta").fails_with("holds something else");
    assert_eq!((folder.read("cache"), folder.read("has-ab.fta")), (cache, HAS_AB.into()));
}

#[test]
fn no_process_outlives_learn() {
    // The grandchild holds the pipe `alive` open, so the pipe ends when the grandchild does.
    let grandchild = "{ (sleep 60; echo survived) & echo started; } > alive";
    for (options, then, signal, code) in [
        ("--lines", by_lines(JUDGE_AB), None, Some(0)),
        ("--lines", "exit".into(), None, Some(2)),
        ("--timeout 2", "wait".into(), None, Some(2)),
        ("--tests 5", "exit 0".into(), None, Some(0)),
        ("--lines", "wait".into(), Some("INT"), Some(1)),
        ("--timeout 60", "wait".into(), Some("TERM"), None),
        ("--timeout 60", "wait".into(), Some("KILL"), None),
    ] {
        let folder = with_program(&format!("mkdir once && {grandchild}\n{then}"));
        let said = lines_of_pipe(folder.path("alive"));
        let learn = folder.command(&format!("{WORDS} {options} -- sh judge.sh")).spawn().unwrap();
        assert_eq!(said.recv_timeout(Duration::from_secs(60)).unwrap(), "started");
        if let Some(signal) = signal {
            send_signal(signal, &learn);
        }
        let ran = Ran::from(learn.wait_with_output().unwrap());
        assert_eq!((ran.code, said.recv().ok()), (code, None), "{options} {signal:?}: {ran:#?}");
    }
}

#[test]
fn a_language_that_is_not_regular_ends_at_the_most_states() {
    let balanced = "while case $text in *ab*) true ;; *) false ;; esac; do text=${text%%ab*}${text#*ab}; done; [ $text = '\"\"' ]";
    let folder = with_program(&by_lines(balanced));
    let report = folder
        .run("learn --letters a,b --lines --max-states 6 --json --out learned.fta -- sh judge.sh")
        .json(1);
    assert_eq!(report["outcome"], "too_large");
    folder.run("accepts learned.fta aabb").text(0);
}

#[test]
fn tests_are_made_one_batch_at_a_time_and_stop_at_a_mismatch() {
    let folder = with_program(&by_lines(JUDGE_AB));
    let endless = "learn --letters a,b,c,d,e,f,g,h --lines --tests 1000000000000 --json";
    let report = folder.run(&format!("{endless} --budget 3000 --out all.fta -- sh judge.sh")).json(0);
    let settled_at = report["settled_at"].as_u64().unwrap();
    assert!(report["states"] == 3 && settled_at < 1000 && report["mq"].as_u64() > Some(2000), "{report}");

    folder.run(&format!("{endless} --budget {settled_at} --out settled.fta -- sh judge.sh"));
    assert_eq!(folder.read("settled.fta"), folder.read("all.fta"));
}

#[test]
fn examples_lead_to_a_language_that_tests_alone_do_not_find() {
    let secret = "abbabaabbaababbabaababbaabbabaab";
    let folder = with_program(&by_lines(&format!("echo not the password >&2; [ $text = '\"{secret}\"' ]")));
    let ran = learn_words(&folder, "--lines");
    assert!(ran.stderr.contains("--sample") && ran.stderr.contains("not the password"), "{ran:#?}");
    folder.write("examples.txt", format!("+ {secret}"));
    assert_eq!(
        learn_words(&folder, "--lines --sample examples.txt").json(0)["accepted_texts"],
        json!([secret])
    );
    folder.write("examples.txt", "+ abba");
    learn_words(&folder, "--lines --sample examples.txt").fails_with("a,b,b,a");
}

#[test]
fn a_text_past_the_limit_is_never_sent() {
    let folder = with_program("wc -c >> lengths");
    folder.write("twice.toml", "x = 'x'\ntwice = '{0}{0}'");
    folder.write("examples.txt", format!("+ {}x{}", "twice(".repeat(30), ")".repeat(30)));
    folder.write("lengths", "");
    folder
        .run("learn --templates twice.toml --sample examples.txt -- sh judge.sh")
        .fails_with("limit of 1 MiB");
    assert!(folder.read("lengths").lines().all(|length| length.trim().parse::<u32>().unwrap() <= 1 << 20));
}

#[test]
fn mistakes_are_named_and_an_earlier_result_is_kept() {
    let folder = with_program("exit");
    for (arguments, cause) in [
        ("--letters a -- ./missing", "cannot find the program `./missing`"),
        ("--letters a -- ./judge.sh", "not executable"),
        ("--letters a --lines -- sh judge.sh", "ended without an answer"),
        ("--letters a --lines -- sh {}", "leave out the argument {}"),
        ("--letters a,,b -- sh", "--letters ,"),
        ("--letters a,a -- sh", "listed twice"),
        ("-- sh judge.sh", "--templates"),
        ("--letters a judge.sh", "put `--` before it"),
        ("--templates has-ab.fta -- sh", "has-ab.fta:1:"),
        ("--letters a --use mq,eq -- sh", "no equivalence queries"),
        ("--letters a --cache has-ab.fta -- sh", "would replace"),
        ("--letters a --ranked -- sh", "cannot be used with"),
        ("copy --lines", "--lines"),
        ("copy --tests 5", "--use mq,tests"),
    ] {
        folder.run(&format!("learn --out has-ab.fta {arguments}")).fails_with(cause);
        assert_eq!(folder.read("has-ab.fta"), HAS_AB);
    }
}
