//! `bench --learner`, with shell scripts as the learners.
#![cfg(unix)]

use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use crate::bench::{column, columns};
use crate::host::Served;
use crate::support::{Folder, Ran, arboracle, lines_of_pipe, run, send_signal};

/// A line of shell that learns in the run that `bench` has started.
const LEARN: &str = r#""$BINARY" learn "$ARBORACLE_TARGET" --run "$ARBORACLE_RUN" --json"#;

/// Adds learners that are shell scripts, each of which must be free of apostrophes.
fn with_scripts(mut command: Command, scripts: &[(&str, &str)]) -> Command {
    command.args(scripts.iter().map(|(name, script)| format!("--learner={name}=sh -c '{script}'")));
    command.env("BINARY", env!("CARGO_BIN_EXE_arboracle"));
    command
}

fn bench(folder: &Folder, options: &str, scripts: &[(&str, &str)]) -> Ran {
    run(&mut with_scripts(folder.command(&format!("bench --json {options}")), scripts))
}

#[test]
fn a_command_gets_the_row_that_the_same_learner_gets_in_process() {
    let names =
        ["outcome", "states", "transitions", "mq", "mq_nodes", "eq", "requests", "cost", "settled_at"];
    let tested = format!(r#"{LEARN} --seed "$ARBORACLE_SEED" --tests 50"#);
    for (options, script, compared) in [
        ("--policy random --eq-cost 7", LEARN, &names[..8]),
        // `learn` tests by itself, as the teacher allows nothing but MQs.
        ("--use mq,tests --tests 50", &tested, &names[..]),
    ] {
        let command = arboracle(&format!("bench tomita-5 --seed 3 --json {options}"));
        let mut command = with_scripts(command, &[("mine", script)]);
        // This token is for some other teacher.
        let result = run(command.env("ARBORACLE_TOKEN", "mine")).json(0);
        assert_eq!(column(&result, "algorithm"), ["genmulti", "mine"]);
        let rows = columns(&result, compared);
        assert!(rows[0] == rows[1] && rows[0][3] != 0, "{rows}");
    }
}

#[test]
fn each_way_to_end_is_a_row_and_stops_nothing_else() {
    let (wrong, late) = (format!("{LEARN} --use none"), format!("{LEARN}; exit 3"));
    let scripts = [
        ("a-exit", "echo first >&2; echo oh dear >&2; exit 3"),
        ("b-signal", "kill -SEGV $$"),
        ("c-quiet", "cat"),
        ("d-wrong", &wrong),
        ("e-chatty", "yes | head -c 1000000; yes | head -c 1000000 >&2; echo {\\\"settled_at\\\": 9}"),
        ("f-late", &late),
    ];
    let result = bench(&Folder::with(&[]), "tomita-3", &scripts).json(1);
    let outcomes = ["crashed", "crashed", "gave_up", "wrong", "gave_up", "equivalent", "equivalent"];
    assert_eq!(column(&result, "outcome"), outcomes);
    let notes: Vec<&str> = column(&result, "note").into_iter().filter_map(Value::as_str).collect();
    assert_eq!(notes[0], "exit status: 3; stderr: oh dear");
    assert!(notes[1].contains("SIGSEGV") && notes[2].contains("ARBORACLE_RUN"), "{notes:?}");
    assert_eq!(result["runs"][4]["settled_at"], Value::Null, "it cannot settle after its last query");

    let result =
        bench(&Folder::with(&[]), "tomita-3 --algorithm none --budget 2", &[("mine", LEARN)]).json(1);
    assert_eq!(columns(&result, &["outcome", "cost"]), json!([["out_of_budget", 2]]));
}

#[test]
fn no_process_outlives_its_run() {
    // The grandchild holds the pipe `alive` open, so the pipe ends when the grandchild does.
    let grandchild = "{ (sleep 60; echo survived) & echo started; } > alive";
    for (options, then, signal, outcomes) in [
        ("--timeout 2", "wait", None, Some(vec!["timed_out"])),
        ("", "exit", None, Some(vec!["gave_up"])),
        ("", "wait", Some("INT"), Some(vec![])),
        ("", "wait", Some("KILL"), None),
    ] {
        let folder = Folder::with(&[]);
        let said = lines_of_pipe(folder.path("alive"));
        let command = folder.command(&format!("bench copy --algorithm none --json {options}"));
        let bench = with_scripts(command, &[("mine", &format!("{grandchild}; {then}"))]).spawn().unwrap();
        assert_eq!(said.recv_timeout(Duration::from_secs(60)).unwrap(), "started");
        if let Some(signal) = signal {
            send_signal(signal, &bench);
        }
        let ran = Ran::from(bench.wait_with_output().unwrap());
        assert_eq!(said.recv().ok(), None, "{options} {signal:?}");
        if let Some(outcomes) = outcomes {
            assert_eq!(column(&ran.json(1), "outcome"), outcomes);
        }
    }
}

#[test]
fn a_run_is_repeated_if_it_crashed_or_its_command_has_changed() {
    let (folder, script) = (Folder::with(&[]), format!("echo >> starts; test -e mended && {LEARN}"));
    let starts = |script: &str, code| {
        bench(&folder, "tomita-3 --out out", &[("@mine", script)]).json(code);
        folder.read("starts").len()
    };
    assert_eq!(starts(&script, 1), 1);
    folder.write("mended", "");
    assert_eq!([starts(&script, 0), starts(&script, 0), starts(&(script + " --in-flight 1"), 0)], [2, 2, 3]);
}

#[test]
fn words_reach_the_command_unexpanded_and_mistakes_are_named() {
    let folder = Folder::with(&[]);
    let bench = |learner: &str| run(folder.command("bench tomita-1 --learner").arg(learner));
    bench(r#"mine=touch 'a b' "$HOME" c\;d *"#).text(1);
    assert!(["a b", "$HOME", "c;d", "*"].iter().all(|name| folder.path(name).exists()));
    bench("python mine.py").fails_with("NAME=COMMAND");
    bench("python mine.py --mode=true").fails_with("write NAME=COMMAND");
    bench("mine=PYTHONPATH=. python mine.py").fails_with("No shell runs the command");
    bench("a\nb=true").fails_with("one line");
    bench("mine=").fails_with("the command is empty");
    bench("mine=sh 'oops").fails_with("inside quotes");
    bench("mine=./missing").fails_with("cannot find the program `./missing`");
    bench("genmulti=true").fails_with("two learners are named `genmulti`");
    folder.run("bench --algorithm none").fails_with("no learner");
    folder.run("bench tomita-1 --use none --learner mine=true").fails_with("nothing to measure");
}

#[test]
fn on_a_server_the_command_gets_the_token_and_the_ledger_gets_its_name() {
    let served = Served::new();
    let command =
        served.anonymous(&format!("bench tomita-3 --algorithm none --json --token {}", served.team("red")));
    let result = run(&mut with_scripts(command, &[("mine", LEARN)])).json(0);
    let export = run(&mut served.host("run export --json")).json(0);
    assert_eq!((&export[0]["team"], &export[0]["learner"]), (&"red".into(), &"mine".into()));
    assert_eq!(export[0]["cost"], result["runs"][0]["cost"]);

    // The host's export is a baseline as it stands.
    let folder = Folder::with(&[("runs.csv", &run(&mut served.host("run export")).text(0))]);
    assert_eq!(
        folder.run("bench tomita-3 --baseline runs.csv --json").json(0)["summary"][0]["cost_over_peer"]["mean"],
        1.0
    );
}

#[test]
fn on_a_server_the_command_gets_each_seed() {
    let (served, script) = (Served::new(), r#"echo "seed $ARBORACLE_SEED" >&2; exit 3"#);
    let command = served.anonymous("bench tomita-1 --algorithm none --seeds 2 --json");
    let result = run(&mut with_scripts(command, &[("mine", script)])).json(1);
    assert_eq!(column(&result, "note"), ["exit status: 3; stderr: seed 0", "exit status: 3; stderr: seed 1"]);
}
