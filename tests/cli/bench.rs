//! `generate` and `bench`.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::host::Served;
use crate::support::{Ran, arboracle, run, run_with_input};

fn run_in(folder: &Path, arguments: &str) -> Ran {
    run(arboracle(arguments).current_dir(folder))
}

fn column<'a>(result: &'a Value, name: &str) -> Vec<&'a Value> {
    result["runs"].as_array().unwrap().iter().map(|row| &row[name]).collect()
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
    let folder = tempfile::tempdir().unwrap();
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
    fs::write(folder.path().join("peers.csv"), baseline).unwrap();
    let result =
        run_in(folder.path(), "bench copy tomita-3 www --eq-cost 100 --baseline peers.csv --json").json(0);
    for name in ["mq", "eq", "requests", "cost", "states"] {
        assert_eq!(column(&result, name)[..2], learned.each_ref().map(|report| &report[name]));
    }
    let (group, ratio) = (&result["summary"][0], &result["summary"][0]["cost_over_peer"]);
    assert_eq!((&group["set"], &group["solved"], &ratio["runs"]), (&"small".into(), &3.into(), &2.into()));
    assert!((ratio["mean"].as_f64().unwrap() - 0.25).abs() < 1e-9 && ratio["most"] == 0.5);
}

#[test]
fn a_repeated_benchmark_makes_only_the_missing_runs() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("models")).unwrap();
    run_in(folder.path(), "generate --states 6 --out models/=1+1.fta").text(0);
    let bench =
        |more: &str, code| run_in(folder.path(), &format!("bench models --out out --json {more}")).json(code);
    assert_eq!(column(&bench("--timeout 0", 1), "outcome"), ["timed_out"]);
    let first = bench("", 0);

    // A time that no run takes shows which rows were kept.
    let file = folder.path().join("out/runs.csv");
    let text = fs::read_to_string(&file).unwrap();
    assert!(text.contains(",'=1+1,") && text.lines().count() == 2, "{text}");
    fs::write(&file, text.replace(&format!(",{},\n", first["runs"][0]["seconds"]), ",9999.5,\n")).unwrap();
    let second = bench("--seeds 2", 0);
    assert_eq!(column(&second, "target"), ["=1+1"; 2]);
    assert_eq!(
        column(&second, "seconds").iter().map(|&time| *time == 9999.5).collect::<Vec<_>>(),
        [true, false]
    );
    assert_ne!(bench("--eq-cost 7", 0)["runs"][0]["seconds"], 9999.5);
    assert_eq!(fs::read_to_string(&file).unwrap().lines().count(), 4);
    for plot in ["cost", "queries", "time"] {
        assert!(
            fs::read_to_string(folder.path().join(format!("out/{plot}.svg"))).unwrap().contains("<circle")
        );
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
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("peers.csv"), "name,peer_mq,peer_eq\ncopy,\"1,234\",5\n").unwrap();
    run_in(folder.path(), "bench copy --baseline peers.csv")
        .fails_with("peers.csv: line 2: a count needs plain digits, not `1,234`");
    fs::write(folder.path().join("runs.csv"), "my,own\n1,2\n").unwrap();
    run_in(folder.path(), "bench copy --out .").fails_with("no header");
    assert_eq!(fs::read_to_string(folder.path().join("runs.csv")).unwrap(), "my,own\n1,2\n");
    run_in(folder.path(), "bench --family size=3").fails_with("states=N");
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
    bench("secret").fails_with("give --ranked");
    bench("secret --ranked --seeds 2").fails_with("only one run");
    assert_eq!(column(&bench("secret --ranked").json(0), "states"), [8]);
}
