//! Ranked targets, families and the board.

use arboracle_proto::Reason;
use arboracle_proto::v1::add_target_request::Language;
use arboracle_proto::v1::{self, SampleKind, Source};
use arboracle_server::bundled;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{Ledger, Run, SECRET, THIRDS, Teacher, WRONG, practice, ranked, refusal, word};

#[tokio::test]
async fn the_board_ranks_by_runs_solved_and_then_by_their_cost() {
    let teacher = Teacher::durable().await;
    teacher.add(v1::AddTargetRequest { eq_cost: Some(10), ..ranked("one", SECRET) }).await.unwrap();
    teacher.add(ranked("two", "accepting: P\nε -> P\nP,b -> P")).await.unwrap();
    for (name, queries) in [("dear", 9), ("cheap", 2), ("also cheap", 2), ("both", 50)] {
        let team = teacher.team(name).await;
        let run = team.start("one").await;
        run.member(&vec!["a"; queries]).await.unwrap();
        run.equivalent(SECRET).await.unwrap();
        let second = team.start("two").await;
        second
            .equivalent(if name == "both" { "accepting: P\nε -> P\nP,b -> P" } else { WRONG })
            .await
            .unwrap();
    }
    teacher.team("practiser").await.start("thirds").await.equivalent(THIRDS).await.unwrap();
    let expected = ["1 both 2 61", "2 also cheap 1 12", "2 cheap 1 12", "4 dear 1 19", "5 practiser 0 0"];
    assert_eq!(teacher.board().await, expected);
}

#[tokio::test]
async fn no_sequence_of_calls_lowers_the_cost_of_a_solved_target() {
    let ledger = Ledger::new().await;
    let replicas = [ledger.serve().await, ledger.serve().await];
    let sources = [Source::Mq, Source::Eq, Source::Positive, Source::Negative].map(i32::from).into();
    replicas[0].add(v1::AddTargetRequest { sources, ..ranked("final", SECRET) }).await.unwrap();
    let first = replicas[0].team("red").await.start("final").await;
    first.member(&["a", "b", "a,b"]).await.unwrap();
    first.equivalent(SECRET).await.unwrap();

    let (runs, mut rng) =
        (replicas.each_ref().map(|replica| first.at(replica)), ChaCha8Rng::seed_from_u64(3));
    for step in 0..300 {
        let run = &runs[rng.random_range(0..2)];
        let hypothesis = [SECRET, WRONG, THIRDS][rng.random_range(0..3)];
        match rng.random_range(0..7) {
            0 => assert_eq!(run.caller.try_start("final", &word(step)).await.unwrap().id, first.id),
            1 => drop(run.equivalent(hypothesis).await),
            2 => drop(run.finish(hypothesis).await),
            3 => drop(run.member(&[&word(step)]).await),
            4 => drop(run.sample(SampleKind::Random, 0, 1).await),
            5 => drop(
                run.caller
                    .send("Admin/VoidRun", v1::VoidRunRequest { run: run.id.clone(), reason: "again".into() })
                    .await,
            ),
            _ => drop(run.caller.send("Admin/AddTarget", practice("copy", SECRET)).await),
        }
    }
    assert_eq!(replicas[1].board().await, ["1 red 1 4"]);
}

#[tokio::test]
async fn a_void_run_leaves_the_board_and_gives_no_second_try() {
    let teacher = Teacher::durable().await;
    teacher.add(ranked("final", SECRET)).await.unwrap();
    let run = teacher.team("red").await.start("final").await;
    assert!(run.finish(SECRET).await.unwrap());
    assert_eq!(teacher.board().await, ["1 red 1 0"]);
    let void = async |reason: &str| {
        teacher
            .host()
            .send("Admin/VoidRun", v1::VoidRunRequest { run: run.id.clone(), reason: reason.into() })
            .await
    };
    assert_eq!(refusal(void(" ").await), Reason::Malformed);
    void("copied").await.unwrap();
    let again = run.caller.start("final").await;
    again.finish(SECRET).await.unwrap();
    assert_eq!(refusal(again.equivalent(SECRET).await), Reason::RunClosed);
    assert_eq!(
        (again.status().await, teacher.board().await),
        (v1::RunStatus::Void, vec!["1 red 0 0".to_owned()])
    );
}

#[tokio::test]
async fn a_ranked_run_starts_only_on_purpose_and_tells_nothing_of_its_target() {
    let (teacher, elsewhere) = (Teacher::durable().await, Teacher::durable().await);
    let listed = teacher.add(ranked("final", SECRET)).await.unwrap().targets.remove(0);
    let other = elsewhere.add(ranked("final", SECRET)).await.unwrap().targets.remove(0);
    assert_ne!(listed.id, other.id);
    assert_eq!((listed.states, listed.sources().collect::<Vec<_>>()), (None, vec![Source::Mq, Source::Eq]));
    let red = teacher.team("red").await;
    let unaware = v1::StartRunRequest { target: "final".into(), ..Default::default() };
    assert_eq!(refusal(red.send("Teacher/StartRun", unaware).await), Reason::RankedTarget);
    assert_eq!(
        refusal(red.start("final").await.sample(SampleKind::Random, 0, 1).await),
        Reason::SourceForbidden
    );
}

#[tokio::test]
async fn a_language_cannot_be_both_ranked_and_open_for_practice() {
    let teacher = Teacher::durable().await;
    let retire = async |name: &str| {
        teacher.host().send("Admin/RetireTarget", v1::RetireTargetRequest { name: name.into() }).await
    };
    let disguised = THIRDS
        .replace("symbols: a b", "symbols: unused b a")
        .replace("R,b -> R", "R,b -> S\nS,b -> R\nS,a -> P");
    assert_eq!(refusal(teacher.add(ranked("x", &disguised)).await), Reason::Conflict);
    retire("thirds").await.unwrap();
    assert_eq!(refusal(teacher.add(ranked("x", THIRDS)).await), Reason::Conflict);
    let tomita = bundled::offer("tomita-3").unwrap().automaton;
    let tomita =
        arboracle_automata::format::write_automaton(&tomita, arboracle_automata::format::Format::Fta)
            .unwrap();
    assert_eq!(refusal(teacher.add(ranked("x", &tomita)).await), Reason::Conflict);

    teacher.add(ranked("final", SECRET)).await.unwrap();
    assert_eq!(refusal(teacher.add(practice("x", SECRET)).await), Reason::Conflict);
    retire("final").await.unwrap();
    teacher.add(practice("x", SECRET)).await.unwrap();
}

#[tokio::test]
async fn each_team_has_its_own_instances_of_a_family_on_every_replica() {
    let ledger = Ledger::new().await;
    let (one, two) = (ledger.serve().await, ledger.serve().await);
    let family = v1::Family { instances: 2, dimension: 1, states: 30, ranks: vec![1, 1], transitions: None };
    let request = v1::AddTargetRequest {
        name: "exam".into(),
        language: Some(Language::Family(family)),
        ..Default::default()
    };
    let added = one.add(request.clone()).await.unwrap().targets;
    assert_eq!(
        added.iter().map(|target| (&*target.name, target.ranked, target.states)).collect::<Vec<_>>(),
        [("exam-1", true, Some(30)), ("exam-2", true, Some(30))]
    );
    assert_eq!(refusal(two.add(request).await), Reason::Conflict);

    let words: Vec<String> = (0..400).map(word).collect();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let mut languages = std::collections::HashSet::new();
    for team in [one.team("red").await, one.team("blue").await] {
        for name in ["exam-1", "exam-2"] {
            let run: Run = team.start(name).await;
            let answers = run.member(&words).await.unwrap();
            assert_eq!(run.at(&two).member(&words[1..]).await.unwrap(), answers[1..]);
            languages.insert(answers);
        }
    }
    assert_eq!(languages.len(), 4);
    two.host().send("Admin/RetireTarget", v1::RetireTargetRequest { name: "exam".into() }).await.unwrap();
    assert_eq!(one.host().targets().await.len(), 1);
}
