//! `generate` and `bench`.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use crate::host::Served;
use crate::support::{Folder, Ran, arboracle, run, run_with_input};

pub fn column<'a>(result: &'a Value, name: &str) -> Vec<&'a Value> {
    result["runs"].as_array().unwrap().iter().map(|row| &row[name]).collect()
}

/// Some columns of each run.
pub fn columns(result: &Value, names: &[&str]) -> Value {
    let cells = |row: &Value| names.iter().map(|name| row[name].clone()).collect::<Value>();
    result["runs"].as_array().unwrap().iter().map(cells).collect()
}

#[test]
fn generate_gives_the_exact_size_and_follows_its_seed() {
    let make = |seed: u8| {
        let size = "--dimension 3 --states 30 --ranks 0,0,1,2,5 --transitions 90";
        run(&mut arboracle(&format!("generate {size} --seed {seed}"))).text(0)
    };
    let size = run_with_input(&mut arboracle("inspect - --json"), &make(1)).json(0);
    assert_eq!(
        ["dimension", "symbols", "states", "transitions"].map(|name| &size[name]),
        [3, 5, 30, 90].map(Value::from).each_ref()
    );
    assert_eq!(make(1), make(1));
    assert_ne!(make(1), make(2));
    run(&mut arboracle("generate --states 5 --transitions 11")).fails_with("from 4 to 10, not 11");
}

#[test]
fn rows_have_the_counts_of_learn_and_ratios_are_geometric_means() {
    let folder = Folder::with(&[]);
    let learned = ["copy", "tomita-3"]
        .map(|name| run(&mut arboracle(&format!("learn {name} --eq-cost 100 --json"))).json(0));
    let [first, second] = learned.each_ref().map(|report| report["cost"].as_u64().unwrap());
    // As a spreadsheet saves it. At this price the last column holds where it is filled.
    let baseline = format!(
        "\u{feff}Our peers;;;;\r\n\r\nSet;Name;Peer MQ;Peer EQ;Peer cost at 100\r\n\
         Small;Copy;1;1.0;{}\r\n;;;;\r\nsmall;tomita-3;{};1;\r\nsmall;www;;;\r\n",
        2 * first,
        8 * second - 100
    );
    folder.write("peers.csv", baseline);
    let result = folder.run("bench copy tomita-3 www --eq-cost 100 --baseline peers.csv --json").json(0);
    for name in ["mq", "eq", "requests", "cost", "states"] {
        assert_eq!(column(&result, name)[..2], learned.each_ref().map(|report| &report[name]));
    }
    let (group, ratio) = (&result["summary"][0], &result["summary"][0]["cost_over_peer"]);
    assert_eq!((&group["set"], &group["solved"], &ratio["runs"]), (&"small".into(), &3.into(), &2.into()));
    assert!((ratio["mean"].as_f64().unwrap() - 0.25).abs() < 1e-9 && ratio["most"] == 0.5);
}

#[test]
fn a_repeated_benchmark_makes_only_the_missing_runs() {
    let folder = Folder::with(&[]);
    fs::create_dir(folder.path("models")).unwrap();
    folder.run("generate --states 6 --out models/=1+1.fta").text(0);
    let bench = |more: &str, code| folder.run(&format!("bench models --out out --json {more}")).json(code);
    assert_eq!(column(&bench("--timeout 0", 1), "outcome"), ["timed_out"]);
    let first = bench("", 0);

    // A time that no run takes shows which rows were kept.
    let text = folder.read("out/runs.csv");
    assert!(text.contains(",'=1+1,") && text.lines().count() == 2, "{text}");
    folder.write("out/runs.csv", text.replace(&format!(",{},", first["runs"][0]["seconds"]), ",9999.5,"));
    let second = bench("--seeds 2", 0);
    assert_eq!(column(&second, "target"), ["=1+1"; 2]);
    assert_eq!(
        column(&second, "seconds").iter().map(|&time| *time == 9999.5).collect::<Vec<_>>(),
        [true, false]
    );
    assert_ne!(bench("--eq-cost 7", 0)["runs"][0]["seconds"], 9999.5);
    assert_eq!(folder.read("out/runs.csv").lines().count(), 4);
    for plot in ["cost", "queries", "time"] {
        assert!(folder.read(&format!("out/{plot}.svg")).contains("<circle"));
    }
}

#[test]
fn a_family_has_a_target_for_each_seed_which_all_algorithms_share() {
    let mut command = arboracle("bench --seeds 2 --algorithm genmulti,genmulti-table --json --family");
    let result = run(command.arg("states=5 ranks=0,1,2")).json(0);
    let ids = column(&result, "target_id");
    assert!(ids[0] == ids[1] && ids[1] != ids[2] && ids[2] == ids[3]);
    assert_eq!(column(&result, "transitions"), [31; 4]);
    assert_eq!(result["summary"][1]["cost_over_first"]["runs"], 2);
}

#[test]
fn bad_files_are_refused_and_left_alone() {
    let folder = Folder::with(&[]);
    folder.write("peers.csv", "name,peer_mq,peer_eq\ncopy,\"1,234\",5\n");
    folder
        .run("bench copy --baseline peers.csv")
        .fails_with("peers.csv: line 2: a count needs plain digits, not `1,234`");
    folder.write("runs.csv", "my,own\n1,2\n");
    folder.run("bench copy --out .").fails_with("no header");
    assert_eq!(folder.read("runs.csv"), "my,own\n1,2\n");
    folder.run("bench --family size=3").fails_with("states=N");
}

#[test]
fn a_server_s_ranked_targets_are_run_only_on_request() {
    let served = Served::new();
    let automaton = run(&mut arboracle("generate --states 8")).text(0);
    run_with_input(&mut served.host("target add - --name secret --ranked"), &automaton).text(0);
    let token = served.team("red");
    let bench = |more: &str| run(&mut served.anonymous(&format!("bench --token {token} --json {more}")));
    let practice = bench("").json(0);
    let names = column(&practice, "target");
    assert!(names.contains(&&"copy".into()) && !names.contains(&&"secret".into()));
    bench("copy --seeds 3").fails_with("--seeds would repeat one run");
    let tested = bench("tomita-3 --seeds 2 --use mq,tests --tests 200").json(0);
    assert_ne!(tested["runs"][0]["mq_nodes"], tested["runs"][1]["mq_nodes"]);
    bench("copy --eq-cost 1,100").fails_with("need the embedded teacher");
    bench("copy --use mq,eq --learner a=true").fails_with("leave out --use or --server");
    bench("secret --ranked --use eq").fails_with("cannot identify");
    bench("secret").fails_with("give --ranked");
    bench("secret --ranked --seeds 2").fails_with("only one run");
    assert_eq!(column(&bench("secret --ranked").json(0), "states"), [8]);
}

#[test]
fn each_policy_runs_at_each_price_as_learn_does_and_is_summed_up_apart() {
    let folder = Folder::with(&[]);
    let result =
        folder.run("bench avl --policy smallest,random --eq-cost 100,1,100 --seed 4 --out . --json").json(0);
    let terms = json!([["random", 1], ["random", 100], ["smallest", 1], ["smallest", 100]]);
    assert_eq!(columns(&result, &["policy", "eq_cost"]), terms);
    for (row, group) in result["runs"].as_array().unwrap().iter().zip(result["summary"].as_array().unwrap()) {
        let (policy, price) = (row["policy"].as_str().unwrap(), &row["eq_cost"]);
        let learned =
            folder.run(&format!("learn avl --policy {policy} --eq-cost {price} --seed 4 --json")).json(0);
        for name in ["mq_nodes", "cost"] {
            assert!(row[name] == learned[name] && group[name] == learned[name], "{name} of {row}");
        }
        let plot = folder.read(&format!("cost-by-target-{policy}-{price}.svg"));
        assert!(plot.contains(&format!("EQ price {price}, {policy}")) && plot.contains(">avl<"));
    }
}

#[test]
fn tests_follow_the_seed_as_in_learn() {
    let folder = Folder::with(&[]);
    let options = "dyck --use mq,tests --tests 1000 --json";
    let result = folder.run(&format!("bench {options} --seeds 2")).json(0);
    let names = ["mq", "mq_nodes", "eq", "settled_at"];
    let learned = [0, 1].map(|seed| folder.run(&format!("learn {options} --seed {seed}")).json(0));
    assert_ne!(learned[0], learned[1]);
    assert_eq!(columns(&result, &names), columns(&json!({ "runs": learned }), &names));
    folder.run("bench --use tests").fails_with("give --use mq,tests");
    folder.run("bench --tests 5").fails_with("add --use mq,tests");
    folder.run("bench --use mq,tests --eq-cost 1,100").fails_with("repeat the same runs");
}

/// What the first release wrote for `bench tomita-3 copy --family 'states=6 letters=2' --policy random --eq-cost 100
/// --seeds 4 --algorithm genmulti,genmulti-table --budget 460 --out .`.
const RELEASED_RUNS: &str = include_str!("released-runs.csv");

fn bench_as_released(folder: &Folder, more: &str) -> Ran {
    let terms = "--policy random --eq-cost 100 --seeds 4 --budget 460";
    run(folder.command(&format!("bench tomita-3 copy {terms} {more} --family")).arg("states=6 letters=2"))
}

/// The same rows, as if this version had written them.
fn released_runs_as_current() -> String {
    RELEASED_RUNS.replace("\n0.1.0,", concat!("\n", env!("CARGO_PKG_VERSION"), ","))
}

#[test]
fn runs_of_the_first_release_stay_in_the_file_but_are_made_again() {
    let folder = Folder::with(&[("runs.csv", RELEASED_RUNS)]);
    let ran = bench_as_released(&folder, "--algorithm genmulti,genmulti-table --out . --json");
    assert!(ran.stderr.contains("24 runs of other versions"), "{ran:?}");
    assert_eq!(column(&ran.json(1), "version"), [env!("CARGO_PKG_VERSION"); 24]);
    let lines = |text: &str| {
        BTreeSet::from_iter(text.lines().skip(1).map(|line| line.trim_end_matches(',').to_owned()))
    };
    let saved = lines(&folder.read("runs.csv"));
    assert!(saved.len() == 48 && saved.is_superset(&lines(RELEASED_RUNS)), "{saved:#?}");
}

#[test]
fn a_baseline_does_not_average_two_versions_of_a_learner() {
    let cheaper = "0.1.1,copy,500bafbcc9544878,genmulti,random,100,460,0,equivalent,6,9,1,1,1,0,2,101,0,1,\n";
    let folder = Folder::with(&[("old.csv", &format!("{RELEASED_RUNS}{cheaper}"))]);
    let result = folder.run("bench copy --baseline old.csv --json --eq-cost 100 --policy random").json(0);
    let cost = result["runs"][0]["cost"].as_f64().unwrap();
    assert_eq!(result["summary"][0]["cost_over_peer"]["most"], cost / 101.0);
}

#[test]
fn quartiles_are_those_of_the_solved_runs() {
    let folder = Folder::with(&[("runs.csv", &released_runs_as_current())]);
    let result = bench_as_released(&folder, "--algorithm genmulti,genmulti-table --out . --json").json(1);
    // As Python's `statistics.quantiles([121, 105, 67, 102], method="inclusive")` gives them.
    assert_eq!(result["medians"][2]["mq"], json!({ "lower": 93.25, "median": 103.5, "upper": 109.0 }));
    let table = folder.read("medians.md");
    for row in [
        "| copy | genmulti-table | 0/4 | - |",
        "| states=6 letters=2 | genmulti-table | 3/4 | 58 (48–78) | 579 (455–1,072) |",
        "| tomita-3 | genmulti | 4/4 | 46 | 307 | 2 | 246 |",
    ] {
        assert!(table.contains(row), "{table}");
    }
}

#[test]
fn runs_of_the_first_release_are_a_baseline_under_their_own_terms() {
    let folder = Folder::with(&[("old.csv", RELEASED_RUNS)]);
    let bench =
        |terms: &str| folder.run(&format!("bench copy --baseline old.csv --json --eq-cost 100 {terms}"));
    // The cheaper runs on `copy` are not solved.
    let (result, mean) = (bench("--policy random").json(0), f64::from(432 + 432 + 417 + 418) / 4.0);
    assert_eq!(
        result["summary"][0]["cost_over_peer"]["most"],
        result["runs"][0]["cost"].as_f64().unwrap() / mean
    );
    assert!(bench("--policy smallest").stderr.contains(r#"no row under the same terms for ["copy"]"#));

    // Each generated target is held against the cheaper of the two runs on that very target.
    let result = bench_as_released(&folder, "--baseline old.csv --algorithm genmulti-table").text(1);
    assert!(result.lines().any(|line| line.starts_with("states=6") && line.ends_with(" 1.000")), "{result}");
}

#[test]
fn a_baseline_may_hold_means_and_its_stray_names_are_reported() {
    let learned = run(&mut arboracle("learn tomita-3 --json")).json(0)["cost"].as_f64().unwrap();
    for table in [
        "name,peer_mq,peer_eq\ntomita-3,61.375,2.625\ntomita3,1e+05,NA",
        "name;peer_mq;peer_eq\ntomita-3;61,4;2,6\ntomita3;1;1",
    ] {
        let ran = Folder::with(&[("peers.csv", table)]).run("bench tomita-3 --baseline peers.csv --json");
        assert!(ran.stderr.contains(r#"match no target of this benchmark: ["tomita3"]"#), "{ran:?}");
        assert_eq!(ran.json(0)["summary"][0]["cost_over_peer"]["most"], learned / 64.0);
    }
    for cell in ["1.234", "-1", "NaN", "1.2.3"] {
        let folder = Folder::with(&[("peers.csv", &format!("name;peer_mq;peer_eq\ncopy;{cell};1"))]);
        folder.run("bench copy --baseline peers.csv").fails_with(&format!("plain digits, not `{cell}`"));
    }
}

#[test]
fn names_stay_text_in_tables_and_plots() {
    let folder = Folder::with(&[("[a]_b--c.fta", "accepting: E\nε -> E\nE,a -> E")]);
    let mut command = folder.command("bench . --out out --table latex --learner");
    let printed = run(command.arg(r"L*|<b>&\input{x}#$%=true")).text(1);
    assert_eq!(printed, folder.read("out/medians.tex"));
    let latex = r"{[}a]\_b-{}-c & L{*}\textbar{}\textless{}b\textgreater{}\&\textbackslash{}input\{x\}\#\$\% & 0/1 & - ";
    assert!(printed.contains(latex), "{printed}");
    let markdown = folder.read("out/medians.md");
    assert!(markdown.contains(r"| \[a\]\_b--c | L\*\|\<b\>\&\\input{x}#\$% | 0/1 | - |"), "{markdown}");
    folder.write("<b>&.fta", "accepting: E\nε -> E");
    folder.run("bench . --out out").text(0);
    assert!(folder.read("out/cost-by-target.svg").contains(">&lt;b&gt;&amp;<"));
}

#[test]
fn grammars_in_a_folder_can_be_labelled() {
    let folder = Folder::with(&[("pair.y", "%%\ns: x y; x: 'a'; y: 'a';")]);
    let path = folder.path("").display().to_string();
    let served =
        Served::start(tempfile::tempdir().unwrap(), &format!("--no-bundled --labelled --targets {path}"));
    let states = |command: &mut _| run(command).json(0)["runs"][0]["states"].clone();
    assert_eq!(states(&mut folder.command("bench . --json")), 3);
    assert_eq!(states(&mut folder.command("bench . --json --labelled")), 4);
    assert_eq!(states(&mut folder.command("bench pair.y --json --labelled")), 4);
    assert_eq!(states(&mut served.anonymous("bench --json")), 4);
}
