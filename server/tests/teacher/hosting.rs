//! Targets and teams while a teacher serves.

use arboracle_proto::Reason;
use arboracle_proto::v1::{self, EntryKind};

use crate::support::{Ledger, SECRET, THIRDS, Teacher, WRONG, offer, practice, refusal};

const LONG_AGO: i64 = 1;
const FAR_OFF: i64 = 1 << 36;

#[tokio::test]
async fn a_target_takes_new_queries_only_between_its_times() {
    let ledger = Ledger::new().await;
    let (one, two) = (ledger.serve().await, ledger.serve().await);
    let schedule = async |opens, closes| {
        one.host()
            .send("Admin/ScheduleTarget", v1::ScheduleTargetRequest { name: "t".into(), opens, closes })
            .await
    };
    one.add(v1::AddTargetRequest { opens: Some(FAR_OFF), ..practice("t", SECRET) }).await.unwrap();
    assert_eq!(refusal(two.anonymous().try_start("t", "key").await), Reason::TargetClosed);
    assert_eq!(refusal(schedule(None, Some(LONG_AGO)).await), Reason::Malformed);
    schedule(Some(0), None).await.unwrap();
    let run = two.anonymous().try_start("t", "key").await.unwrap();
    run.member(&["a"]).await.unwrap();

    schedule(None, Some(LONG_AGO)).await.unwrap();
    assert_eq!(refusal(run.member(&["b"]).await), Reason::TargetClosed);
    assert_eq!(refusal(run.finish(SECRET).await), Reason::TargetClosed);
    assert_eq!(run.member(&["a"]).await.unwrap(), [true]);
    assert_eq!(two.anonymous().try_start("t", "key").await.unwrap().id, run.id);
    schedule(None, Some(FAR_OFF)).await.unwrap();
    run.member(&["b"]).await.unwrap();
}

#[tokio::test]
async fn a_target_never_changes_under_a_run() {
    let ledger = Ledger::new().await;
    let teacher = ledger.serve().await;
    let old = teacher.anonymous().try_start("thirds", "key").await.unwrap();
    old.member(&["a"]).await.unwrap();
    assert_eq!(refusal(teacher.add(practice("thirds", SECRET)).await), Reason::Conflict);

    let same = ledger.serve().await;
    assert_eq!(old.at(&same).member(&["b"]).await.unwrap(), [true]);
    let changed = ledger.serve_with(|config| config.offers = vec![offer("thirds", SECRET)]).await;
    assert_eq!(old.at(&changed).member(&["a"]).await.unwrap(), [false]);
    assert_eq!(refusal(old.member(&["a,a"]).await), Reason::TargetClosed);
    let new = changed.anonymous().try_start("thirds", "key").await.unwrap();
    assert_eq!(new.member(&["a"]).await.unwrap(), [true]);
}

#[tokio::test]
async fn a_restart_neither_revives_a_retired_target_nor_replaces_an_added_one() {
    let ledger = Ledger::new().await;
    let teacher = ledger.serve().await;
    teacher
        .host()
        .send("Admin/RetireTarget", v1::RetireTargetRequest { name: "thirds".into() })
        .await
        .unwrap();
    let added = teacher.add(practice("mine", SECRET)).await.unwrap().targets;
    let restarted = ledger.serve_with(|config| config.offers.push(offer("mine", THIRDS))).await;
    assert_eq!(restarted.anonymous().targets().await, added);
}

#[tokio::test]
async fn teams_are_added_all_or_none() {
    let teacher = Teacher::durable().await;
    teacher.team("red").await;
    for (name, reason) in [
        ("red", Reason::Conflict),
        ("blue", Reason::Conflict),
        ("", Reason::Malformed),
        ("a\0", Reason::Malformed),
    ] {
        let request = v1::AddTeamsRequest { names: vec!["blue".into(), name.into()] };
        assert_eq!(refusal(teacher.host().send("Admin/AddTeams", request).await), reason);
    }
    assert_eq!(teacher.board().await, ["1 red 0 0"]);
    let unknown = v1::RevokeTokenRequest { team: "blue".into() };
    assert_eq!(refusal(teacher.host().send("Admin/RevokeToken", unknown).await), Reason::UnknownTeam);
}

#[tokio::test]
async fn the_host_reads_every_run_and_its_transcript() {
    let teacher = Teacher::durable().await;
    let (host, run) = (teacher.host(), teacher.team("red").await.start("thirds").await);
    teacher.anonymous().start("thirds").await;
    for _ in 0..2 {
        run.member(&["a", "b"]).await.unwrap();
        run.equivalent(WRONG).await.unwrap();
        run.finish(WRONG).await.unwrap();
    }
    host.send("Admin/VoidRun", v1::VoidRunRequest { run: run.id.clone(), reason: "late".into() })
        .await
        .unwrap();

    let mut runs = host.call::<v1::ListRunsResponse>("Admin/ListRuns", ()).await.unwrap().runs;
    runs.sort_by_key(|record| record.team.clone());
    assert_eq!(runs.iter().map(|record| &record.team).collect::<Vec<_>>(), ["", "red"]);
    assert_eq!(runs[1].run, run.get().await.ok());
    let request = v1::GetTranscriptRequest { run: run.id.clone(), after: 0 };
    let entries =
        host.call::<v1::GetTranscriptResponse>("Admin/GetTranscript", request).await.unwrap().entries;
    let steps: Vec<_> = entries.iter().map(|entry| (entry.kind(), entry.counts.unwrap().cost)).collect();
    use EntryKind::{Closing, Equivalence, Judgement, Membership, Void};
    assert_eq!(steps, [(Membership, 2), (Equivalence, 3), (Closing, 3), (Judgement, 3), (Void, 3)]);
    assert_eq!(entries[4].answer, b"late");
}
