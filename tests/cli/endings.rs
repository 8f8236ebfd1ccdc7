//! How `learn` ends a run on a server: it wastes no ranked run, and loses no hypothesis.

use serde_json::json;

use crate::host::Served;
use crate::meddler::{Mischief, Running};
use crate::support::{Folder, Ran, arboracle, run};

/// The words that end in `a` and hold no `bb`.
const SECRET: &str = "accepting: Q\nε -> P\nP,a -> Q\nQ,a -> Q\nP,b -> R\nQ,b -> R\nR,a -> Q";

/// A server with the ranked target `final`, and a team that has not started its run.
struct Contest {
    served: Served,
    token: String,
    folder: Folder,
}

impl Contest {
    fn new(terms: &str) -> Self {
        let (served, folder) =
            (Served::new(), Folder::with(&[("final.fta", SECRET), ("mine.txt", "+ a\n- b")]));
        run(served.host(&format!("target add final.fta --ranked {terms}")).current_dir(folder.path("")))
            .text(0);
        Self { token: served.team("red"), served, folder }
    }

    fn run(&self, arguments: &str) -> Ran {
        run(self
            .served
            .anonymous(arguments)
            .env("ARBORACLE_TOKEN", &self.token)
            .current_dir(self.folder.path("")))
    }

    fn solved(&self) -> bool {
        run(&mut self.served.host("board --json")).json(0)[0]["solved"] == 1
    }
}

#[test]
fn a_ranked_run_is_not_started_with_sources_that_cannot_identify_the_target() {
    for (sources, refused, allowed) in [
        ("mq,eq", &["--use eq", "--use mq", "--use none"][..], Some("")),
        ("mq,positive,negative", &["--use positive", "--use mq,positive --sample mine.txt"], Some("")),
        ("positive,negative", &["--use negative", "--sample mine.txt"], Some("")),
        ("eq", &[""], None),
    ] {
        let contest = Contest::new(&format!("--sources {sources}"));
        for options in refused {
            contest.run(&format!("learn final --ranked {options}")).fails_with("cannot identify `final`");
        }
        assert_eq!(run(&mut contest.served.host("run export --json")).json(0), json!([]));
        if let Some(options) = allowed {
            contest.run(&format!("learn final --ranked {options}")).text(0);
            assert!(contest.solved());
        }
    }
}

#[test]
fn with_only_membership_queries_a_ranked_run_is_tested_and_submitted() {
    let contest = Contest::new("--sources mq --budget 150");
    let report = contest.run("learn final --ranked --json").json(0);
    assert!(report["outcome"] == "equivalent" && report["eq"] == 0 && report["tests"] != 0, "{report}");
    assert!(report["cost"].as_u64().unwrap() <= 150 && contest.solved(), "{report}");
}

#[test]
fn a_tested_run_that_is_wrong_is_told_its_credit() {
    let contest = Contest::new("--sources mq --budget 1 --credit");
    let ran = contest.run("learn final --ranked --json");
    assert!(ran.stderr.contains("partial credit of 0."), "{}", ran.stderr);
    assert_eq!(ran.json(1)["outcome"], "wrong");
}

#[test]
fn tests_on_a_server_follow_the_user_s_seed_and_budget() {
    let teacher = Running::start(Mischief::None);
    let options = |seed| format!("learn tomita-4 --use mq,tests --budget 300 --seed {seed} --json");
    let remote = |seed| run(arboracle(&options(seed)).env("ARBORACLE_SERVER", &teacher.meddler.url)).json(0);
    let report = remote(1);
    assert!(report["outcome"] == "equivalent" && report["mq"].as_u64().unwrap() <= 300, "{report}");
    assert!(report["mq"] == teacher.seen().trees && teacher.seen().finishes == 1, "{report}");
    assert_eq!(report, run(&mut arboracle(&options(1))).json(0));
    assert_ne!(report["mq_nodes"], remote(2)["mq_nodes"]);
}

#[test]
fn a_deadline_or_the_work_limit_keeps_the_hypothesis_and_the_counts() {
    let whole = run(&mut arboracle("learn avl --eq-cost 100 --json")).json(0);
    let last = whole["requests"].as_u64().unwrap();
    for (mischief, cause) in [(Mischief::Closes(last), "has closed"), (Mischief::GivesUp, "work limit")] {
        let (teacher, folder) = (Running::start(mischief), Folder::with(&[]));
        let ran = folder.run(&format!("learn avl --out best.fta --json --server {}", teacher.meddler.url));
        assert!(ran.stderr.contains(cause), "{ran:?}");
        let report = ran.json(2);
        assert!(report["outcome"] == "failed" && report["mq"] == whole["mq"], "{report}");
        folder.run("equiv best.fta avl").text(0);
    }
}

#[test]
fn a_budget_that_is_one_short_of_the_last_query_leaves_a_result_to_submit() {
    let terms = "--policy smallest --eq-cost 1";
    let cost = Folder::with(&[("final.fta", SECRET)]).run("learn final.fta --json").json(0)["cost"]
        .as_u64()
        .unwrap();
    let contest = Contest::new(&format!("{terms} --budget {}", cost - 1));
    let ran = contest.run("learn final --ranked --out best.fta --json");
    assert!(ran.stderr.ends_with("arboracle run submit final best.fta --ranked\n"), "{ran:?}");
    assert_eq!(ran.json(1)["outcome"], "out_of_budget");
    contest.run("run submit final best.fta --ranked").text(0);
    assert!(contest.solved());
}
