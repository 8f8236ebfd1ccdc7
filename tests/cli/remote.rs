//! `learn --server`, against teachers that behave and teachers that do not.

use std::process::Command;

use serde_json::Value;

use crate::meddler::{Mischief, Running};
use crate::support::{Ran, arboracle, run};

fn learn(teacher: &Running, arguments: &str) -> Command {
    let mut command = arboracle(&format!("learn {arguments}"));
    command.env("ARBORACLE_SERVER", &teacher.meddler.url);
    command
}

fn undisturbed(arguments: &str) -> Value {
    run(&mut arboracle(&format!("learn {arguments} --eq-cost 100"))).json(0)
}

#[test]
fn the_ledger_counts_what_crosses_the_wire_as_an_embedded_teacher_does() {
    let teacher = Running::start(Mischief::None);
    let report = run(&mut learn(&teacher, "english --json")).json(0);
    assert_eq!(report, undisturbed("english --json"));
    let seen = teacher.seen();
    assert_eq!(
        ["mq", "eq", "requests"].map(|count| &report[count]),
        [seen.trees, 1 + seen.changed_hypotheses, seen.queries].each_ref()
    );
    assert!(
        seen.trees > 0 && seen.changed_hypotheses > 0 && seen.whole_hypotheses == 1 && seen.finishes == 0,
        "{seen:?}"
    );
}

#[test]
fn ten_processes_agree_however_many_requests_are_in_flight() {
    let teacher = Running::start(Mischief::SmallBatches);
    let folder = tempfile::tempdir().unwrap();
    for algorithm in ["genmulti", "genmulti-table"] {
        let children = [1, 16].repeat(5).into_iter().enumerate().map(|(process, in_flight)| {
            let arguments = format!(
                "red-black --algorithm {algorithm} --in-flight {in_flight} --json --out {process}.fta"
            );
            (process, learn(&teacher, &arguments).current_dir(&folder).spawn().unwrap())
        });
        let result = |(process, child): (usize, std::process::Child)| {
            let report = Ran::from(child.wait_with_output().unwrap()).json(0);
            (report, std::fs::read(folder.path().join(format!("{process}.fta"))).unwrap())
        };
        let results: Vec<_> = children.collect::<Vec<_>>().into_iter().map(result).collect();
        assert!(results.iter().all(|result| *result == results[0]), "{results:?}");
        let unsplit = undisturbed(&format!("red-black --algorithm {algorithm} --json"));
        assert!(results[0].0["cost"] == unsplit["cost"] && results[0].0["requests"] != unsplit["requests"]);
    }
}

#[test]
fn a_sample_is_the_same_in_small_pages() {
    let paged =
        run(&mut learn(&Running::start(Mischief::SmallBatches), "avl --use mq,positive --json")).json(0);
    let whole = undisturbed("avl --use mq,positive --json");
    assert!(paged["samples"].as_u64().unwrap() > 3 && paged["cost"] == whole["cost"], "{paged} {whole}");
}

#[test]
fn a_stream_that_is_refused_or_held_back_gives_way_to_calls() {
    for mischief in [Mischief::None, Mischief::HoldsStreams] {
        let teacher = Running::start(mischief);
        let report = run(&mut learn(&teacher, "red-black --json")).json(0);
        assert_eq!(report, undisturbed("red-black --json"), "{mischief:?}");
        // Another is tried each minute.
        assert!((1..5).contains(&teacher.seen().streams), "{:?}", teacher.seen());
    }
}

#[test]
fn lost_replies_and_a_forgetful_teacher_cost_nothing() {
    for mischief in [Mischief::LosesReplies, Mischief::Forgets] {
        let report = run(&mut learn(&Running::start(mischief), "red-black --json")).json(0);
        assert_eq!(report, undisturbed("red-black --json"), "{mischief:?}");
    }
}

#[test]
fn a_teacher_that_lies_stops_every_learner() {
    for mischief in
        [Mischief::FlipsCounterexamples, Mischief::RepeatsCounterexample, Mischief::FlipsMembership]
    {
        let teacher = Running::start(mischief);
        for algorithm in arboracle_client::Algorithm::ALL {
            run(&mut learn(&teacher, &format!("red-black --algorithm {}", algorithm.name())))
                .fails_with("contradict");
        }
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_the_hypothesis_and_leaves_the_run_to_resume() {
    for arguments in ["avl --json", "avl --json --use mq,positive"] {
        let whole = undisturbed(arguments);
        let teacher = Running::start(Mischief::Stalls(whole["requests"].as_u64().unwrap()));
        let folder = tempfile::tempdir().unwrap();
        let child = learn(&teacher, arguments).arg("--out=best.fta").current_dir(&folder).spawn().unwrap();
        teacher.wait_until_stalled();
        crate::support::send_signal("INT", &child);

        let ran = Ran::from(child.wait_with_output().unwrap());
        let key = ran.stderr.split_once("--run ").unwrap().1.trim_end().trim_end_matches('.').to_owned();
        let report = ran.json(1);
        let best = arboracle_automata::format::read_automaton(folder.path().join("best.fta")).unwrap();
        assert!(report["outcome"] == "interrupted" && report["states"] == best.state_count(), "{report}");
        assert!(best.state_count() > 0 && teacher.seen().finishes == 0);
        assert_eq!(run(learn(&teacher, arguments).args(["--run", &key])).json(0), whole);
    }
}

#[test]
fn a_teacher_that_leaves_for_good_ends_the_run_with_its_key() {
    let teacher = Running::start(Mischief::Stalls(3));
    let child = learn(&teacher, "avl --patience 1").spawn().unwrap();
    teacher.wait_until_stalled();
    drop(teacher);
    let ran = Ran::from(child.wait_with_output().unwrap());
    assert!(ran.stderr.contains("repeat the command with --run "), "{ran:?}");
    ran.fails_with("no answer from the teacher");
}

#[test]
fn mistakes_about_a_server_are_named() {
    let teacher = Running::start(Mischief::None);
    run(&mut learn(&teacher, "red-blak")).fails_with("did you mean `red-black`");
    run(&mut learn(&teacher, "avl --budget 5")).fails_with("embedded teacher");
    assert_eq!(teacher.seen().queries, 0);

    let url = teacher.meddler.url.clone();
    drop(teacher);
    run(&mut arboracle(&format!("learn avl --server {url}")))
        .fails_with(&format!("no answer from the teacher at {url}"));
}
