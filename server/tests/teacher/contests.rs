//! What goes wrong in a contest, and the host's remedies.

use arboracle_proto::Reason;
use arboracle_proto::v1::add_target_request::Language;
use arboracle_proto::v1::{self, Policy, RunStatus};
use tonic::Status;

use crate::support::{ADMIN_TOKEN, Ledger, Run, SECRET, Teacher, WRONG, practice, ranked, refusal, word};

const LONG_AGO: i64 = 1_000_000_000;
const FAR_OFF: i64 = 4_000_000_000;
/// `SECRET`, but for words with `bb`.
const NEARLY: &str = "accepting: Q\nε -> P\nP,a -> Q\nQ,a -> Q\nP,b -> P\nQ,b -> P";

fn family(name: &str) -> v1::AddTargetRequest {
    let family = v1::Family { instances: 1, dimension: 1, states: 30, ranks: vec![1, 1], transitions: None };
    v1::AddTargetRequest { name: name.into(), language: Some(Language::Family(family)), ..Default::default() }
}

async fn reopen(teacher: &Teacher, run: &Run) -> Result<(), Status> {
    teacher
        .host()
        .send("Admin/ReopenRun", v1::ReopenRunRequest { run: run.id.clone(), reason: "a slip".into() })
        .await
}

async fn void(teacher: &Teacher, run: &Run) {
    let request = v1::VoidRunRequest { run: run.id.clone(), reason: "copied".into() };
    teacher.host().send("Admin/VoidRun", request).await.unwrap();
}

/// The answers to so many words that no two instances share them.
async fn fingerprint(run: &Run) -> Vec<bool> {
    let words: Vec<String> = (0..300).map(word).collect();
    run.member(&words.iter().map(String::as_str).collect::<Vec<_>>()).await.unwrap()
}

#[tokio::test]
async fn a_language_is_ranked_only_once_unless_nobody_has_tried_it() {
    let teacher = Teacher::durable().await;
    let retire = async |name: &str| {
        teacher
            .host()
            .send("Admin/RetireTarget", v1::RetireTargetRequest { name: name.into() })
            .await
            .unwrap()
    };
    teacher.add(ranked("typo", SECRET)).await.unwrap();
    assert_eq!(refusal(teacher.add(ranked("twin", SECRET)).await), Reason::Conflict);
    retire("typo").await;
    teacher.add(ranked("final", SECRET)).await.unwrap();
    teacher.team("red").await.start("final").await;
    retire("final").await;
    assert_eq!(refusal(teacher.add(ranked("final", SECRET)).await), Reason::Conflict);
}

#[tokio::test]
async fn ranked_targets_have_their_own_defaults_and_no_unknown_policy_is_served() {
    let teacher = Teacher::durable().await;
    for (request, terms) in [
        (v1::AddTargetRequest { ranked: true, ..practice("a", SECRET) }, (100, Policy::Random)),
        (family("b"), (100, Policy::Random)),
        (practice("c", NEARLY), (1, Policy::Smallest)),
        (v1::AddTargetRequest { practice: true, ..family("d") }, (1, Policy::Smallest)),
    ] {
        let added = teacher.add(request).await.unwrap().targets.remove(0);
        assert_eq!((added.eq_cost, added.policy()), terms);
    }
    assert_eq!(
        refusal(teacher.add(v1::AddTargetRequest { policy: 7, ..family("e") }).await),
        Reason::Malformed
    );
}

#[tokio::test]
async fn names_that_look_alike_are_one_team() {
    let teacher = Teacher::durable().await;
    let names = [
        "Blue Owl",
        "Blue  Owl",
        "BLUE OWL",
        "Blue\u{a0}Owl",
        "Blue O\u{200b}wl",
        "Blue \u{41e}wl",
        "\u{2060}",
        "Bébé",
        "Be\u{301}be\u{301}",
        "Bebe",
        "=x",
        "'=x",
        "A1",
        "Al",
    ];
    let mut added = Vec::new();
    for name in names {
        let result =
            teacher.host().send("Admin/AddTeams", v1::AddTeamsRequest { names: vec![name.into()] }).await;
        added.extend(result.is_ok().then_some(name));
    }
    assert_eq!(added, ["Blue Owl", "Bébé", "Bebe", "=x", "A1", "Al"]);
}

#[tokio::test]
async fn a_small_query_cannot_take_the_budget_of_a_batch_that_is_at_work() {
    let teacher = Teacher::durable().await;
    teacher.add(v1::AddTargetRequest { budget: Some(2000), ..ranked("t", SECRET) }).await.unwrap();
    let column = v1::Column { frames: [1, 0].repeat(8000), trees: vec![0; 2000] };
    let forest = Some(v1::Forest { symbols: vec![0], children: Vec::new() });
    let batch = v1::MembershipRequest { forest, columns: vec![column], ..Default::default() };
    // On a busy machine the small query may arrive first. If nothing were reserved, it would always win.
    for team in 0..20 {
        let run = teacher.team(&team.to_string()).await.start("t").await;
        let small = async {
            tokio::time::sleep(std::time::Duration::from_millis(30)).await;
            run.member(&["a"]).await
        };
        if let (Ok(_), small) = tokio::join!(run.batch(batch.clone()), small) {
            return assert_eq!(refusal(small), Reason::BudgetSpent);
        }
    }
    panic!("every batch was refused");
}

#[tokio::test]
async fn a_budget_rises_for_one_team_or_all_and_time_for_one() {
    let ledger = Ledger::new().await;
    let (one, two) = (ledger.serve().await, ledger.serve().await);
    one.add(v1::AddTargetRequest { budget: Some(1), closes: Some(FAR_OFF), ..family("exam") }).await.unwrap();
    let (red, blue) =
        (two.team("red").await.start("exam-1").await, two.team("blue").await.start("exam-1").await);
    let extend = async |team: Option<&str>, budget, closes| {
        let request =
            v1::ExtendTargetRequest { name: "exam".into(), team: team.map(String::from), budget, closes };
        one.host().send("Admin/ExtendTarget", request).await
    };
    extend(Some("red"), Some(3), None).await.unwrap();
    red.member(&["a", "b"]).await.unwrap();
    assert_eq!(refusal(blue.member(&["a", "b"]).await), Reason::BudgetSpent);
    extend(None, Some(2), None).await.unwrap();
    blue.member(&["a", "b"]).await.unwrap();
    assert_eq!(refusal(extend(None, Some(1), None).await), Reason::Conflict);
    assert_eq!(refusal(extend(Some("green"), Some(9), None).await), Reason::UnknownTeam);
    assert_eq!(refusal(extend(Some("red"), None, Some(LONG_AGO)).await), Reason::Conflict);

    let closed = v1::ScheduleTargetRequest { name: "exam".into(), opens: None, closes: Some(LONG_AGO) };
    one.host().send("Admin/ScheduleTarget", closed).await.unwrap();
    extend(Some("red"), None, Some(FAR_OFF)).await.unwrap();
    red.member(&["a,a"]).await.unwrap();
    assert_eq!(refusal(blue.finish(WRONG).await), Reason::TargetClosed);
    let terms = red.caller.targets().await.remove(0);
    assert_eq!((terms.budget, terms.closes), (Some(3), Some(FAR_OFF)));
    let seen_by_red = two.http("GET /target.csv?name=exam-1", red.caller.token.as_deref()).await;
    assert!(seen_by_red.contains(",red,") && !seen_by_red.contains(",blue,"), "a team is still at work");
}

#[tokio::test]
async fn a_reopened_run_goes_on_with_its_cost() {
    let ledger = Ledger::new().await;
    let (teacher, replica) = (ledger.serve().await, ledger.serve().await);
    teacher.add(v1::AddTargetRequest { credit: true, ..ranked("final", SECRET) }).await.unwrap();
    let run = replica.team("red").await.start("final").await;
    run.member(&["a", "b"]).await.unwrap();
    assert_eq!(refusal(reopen(&teacher, &run).await), Reason::Conflict);
    for _ in 0..2 {
        assert!(!run.finish(NEARLY).await.unwrap());
        assert_eq!(
            (run.status().await, teacher.board().await),
            (RunStatus::Failed, vec!["1 red 0 2".to_owned()])
        );
        reopen(&teacher, &run).await.unwrap();
        assert_eq!(teacher.board().await, ["1 red 0 0"]);
    }
    run.equivalent(SECRET).await.unwrap();
    assert_eq!(refusal(reopen(&teacher, &run).await), Reason::Conflict);
    for _ in 0..2 {
        void(&teacher, &run).await;
        assert_eq!(teacher.board().await, ["1 red 0 0"]);
        reopen(&teacher, &run).await.unwrap();
        assert_eq!(teacher.board().await, ["1 red 1 3"]);
    }
    assert_eq!(refusal(reopen(&teacher, &run.caller.start("thirds").await).await), Reason::Conflict);
}

#[tokio::test]
async fn a_second_chance_in_a_family_is_a_fresh_instance_and_count() {
    let teacher = Teacher::durable().await;
    teacher.add(family("exam")).await.unwrap();
    let (red, mut seen) = (teacher.team("red").await, std::collections::HashSet::new());
    for _ in 0..3 {
        let run = red.start("exam-1").await;
        assert!(run.counts().await.cost == 0 && seen.insert(fingerprint(&run).await));
        assert_eq!(red.start("exam-1").await.id, run.id);
        reopen(&teacher, &run).await.unwrap();
        assert_eq!(refusal(run.member(&["a"]).await), Reason::RunClosed);
        assert_eq!(refusal(reopen(&teacher, &run).await), Reason::Conflict);
    }
}

#[tokio::test]
async fn a_practice_family_has_a_fresh_instance_for_each_run() {
    let teacher = Teacher::durable().await;
    teacher.add(v1::AddTargetRequest { practice: true, ..family("drill") }).await.unwrap();
    let of = async |key| fingerprint(&teacher.anonymous().try_start("drill-1", key).await.unwrap()).await;
    assert!(of("one").await == of("one").await && of("one").await != of("two").await);
    assert!(teacher.http("GET /target?name=drill-1", None).await.starts_with("HTTP/1.0 200"));
}

#[tokio::test]
async fn the_board_ranks_by_runs_solved_then_credit_then_cost() {
    let teacher = Teacher::durable().await;
    teacher.add(v1::AddTargetRequest { credit: true, ..ranked("final", SECRET) }).await.unwrap();
    let everything = "accepting: P\nε -> P\nP,a -> P\nP,b -> P";
    // Wrong only on one word that no hidden tree is.
    let tail: String = (0..60).map(|state| format!("B{state},b -> B{}\n", state + 1)).collect();
    let all_but_one =
        format!("accepting: Q B60\nε -> B0\nB0,a -> Q\nB1,a -> Q\nQ,a -> Q\nQ,b -> R\nR,a -> Q\n{tail}");
    for (team, queries, hypothesis) in [
        ("solver", 9, SECRET),
        ("close", 8, &all_but_one),
        ("dear", 5, NEARLY),
        ("cheap", 2, NEARLY),
        ("guesser", 1, everything),
    ] {
        let run = teacher.team(team).await.start("final").await;
        run.member(&vec!["a"; queries]).await.unwrap();
        assert_eq!(run.get().await.unwrap().credit, None);
        run.finish(hypothesis).await.unwrap();
    }
    assert_eq!(
        teacher.board().await,
        ["1 solver 1 9", "2 close 0 8", "3 cheap 0 2", "4 dear 0 5", "5 guesser 0 0"]
    );
    let board: v1::GetBoardResponse = teacher.host().call("Board/GetBoard", ()).await.unwrap();
    let credit: Vec<f64> = board.rows.iter().map(|row| row.credit.unwrap()).collect();
    assert!(matches!(credit[..], [1.0, 0.999, 0.05..0.95, _, 0.0]) && credit[2] == credit[3], "{credit:?}");
}

#[tokio::test]
async fn teams_see_a_frozen_board_as_it_stood_and_no_hidden_team() {
    let teacher = Teacher::durable().await;
    teacher.add(ranked("final", SECRET)).await.unwrap();
    let (red, blue) = (teacher.team("red").await, teacher.team("blue").await);
    let freeze =
        async |at| teacher.host().send("Admin/FreezeBoard", v1::FreezeBoardRequest { at }).await.unwrap();
    red.start("final").await.equivalent(SECRET).await.unwrap();
    let at = jiff::Timestamp::now().as_second() + 1;
    freeze(Some(at)).await;
    tokio::time::sleep(std::time::Duration::from_millis(1010)).await;
    assert!(blue.start("final").await.finish(SECRET).await.unwrap());
    assert_eq!(red.board().await, ["1 red 1 1", "2 blue 0 0"]);
    assert_eq!(teacher.board().await, ["1 blue 1 0", "2 red 1 1"]);

    let visible = async || {
        red.call::<v1::GetGradesResponse>("Board/GetGrades", ()).await.unwrap().targets[0].grades.len()
    };
    let page = async || teacher.http("GET /target?name=final", red.token.as_deref()).await;
    let closed = v1::ScheduleTargetRequest { name: "final".into(), opens: None, closes: Some(LONG_AGO) };
    teacher.host().send("Admin/ScheduleTarget", closed).await.unwrap();
    assert!(visible().await == 1 && !page().await.contains("blue"));
    freeze(None).await;
    assert!(visible().await == 2 && page().await.contains("blue"));
    teacher
        .host()
        .send("Admin/HideTeam", v1::HideTeamRequest { team: "blue".into(), hidden: true })
        .await
        .unwrap();
    assert!(visible().await == 1 && !page().await.contains("blue"));
    assert_eq!(red.board().await, ["1 red 1 1"]);
}

#[tokio::test]
async fn pages_show_the_best_runs_among_many_and_answers_only_to_their_team() {
    let teacher = Teacher::durable().await;
    let (red, blue) = (teacher.team("red").await, teacher.team("blue").await);
    let best = red.start("thirds").await;
    best.member(&["a"; 77]).await.unwrap();
    best.equivalent(crate::support::THIRDS).await.unwrap();
    for _ in 0..260 {
        red.start("thirds").await;
    }
    let link = format!("run?number={}", i64::from_str_radix(&best.id[..16], 16).unwrap());
    assert!(teacher.http("GET /target?name=thirds", None).await.contains(&link));
    assert!(teacher.http("GET /team", red.token.as_deref()).await.contains(&link));
    for (token, sees) in [
        (red.token.as_deref(), true),
        (Some(ADMIN_TOKEN), true),
        (blue.token.as_deref(), false),
        (None, false),
    ] {
        let page = teacher.http(&format!("GET /{link}"), token).await;
        assert_eq!(
            [page.contains(&best.id), page.contains(&"0".repeat(77)), page.contains("Cost over time")],
            [sees, sees, true]
        );
    }
    assert!(teacher.http("GET /teams", red.token.as_deref()).await.starts_with("HTTP/1.0 403"));
    assert!(teacher.http("GET /teams", Some(ADMIN_TOKEN)).await.starts_with("HTTP/1.0 200"));
}
