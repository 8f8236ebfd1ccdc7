//! Who may call what.

use arboracle_proto::v1::{self, Counts};
use arboracle_proto::{DESCRIPTORS, Reason};
use prost::Message;

use crate::support::{Ledger, Run, SECRET, THIRDS, Teacher, ranked, refusal};

/// Every method of the protocol, such as `Teacher/GetRun`, from its descriptors.
fn methods() -> Vec<String> {
    let files = prost_types::FileDescriptorSet::decode(DESCRIPTORS).unwrap().file;
    let services = files.iter().flat_map(|file| &file.service);
    let name = |service: &prost_types::ServiceDescriptorProto| {
        service
            .method
            .iter()
            .map(|method| format!("{}/{}", service.name(), method.name()))
            .collect::<Vec<_>>()
    };
    services.flat_map(name).collect()
}

#[tokio::test]
async fn every_call_refuses_no_token_a_revoked_one_and_another_teams() {
    let ledger = Ledger::new().await;
    let teacher = ledger.serve_with(|config| config.anonymous = Some(false)).await;
    let (red, blue, gone) =
        (teacher.team("red").await, teacher.team("blue").await, teacher.team("gone").await);
    teacher.host().send("Admin/RevokeToken", v1::RevokeTokenRequest { team: "gone".into() }).await.unwrap();
    let run = red.start("thirds").await;
    // Every request that names a run does so in its first field.
    let request = v1::GetRunRequest { run: run.id.clone() };
    assert_eq!(methods().len(), 27);
    for method in methods() {
        for stranger in
            [teacher.anonymous(), gone.clone(), teacher.with_token("arb_guess"), teacher.with_token("")]
        {
            assert_eq!(refusal(stranger.send(&method, request.clone()).await), Reason::BadToken, "{method}");
        }
        let by_blue = blue.send(&method, request.clone()).await;
        match method.split_once('/').unwrap() {
            ("Admin", _) => assert_eq!(refusal(by_blue), Reason::Forbidden, "{method}"),
            (_, "ListTargets" | "GetBoard" | "GetGrades") => by_blue.unwrap(),
            (_, "StartRun") => assert_eq!(refusal(by_blue), Reason::UnknownTarget),
            // Its requests lie in an envelope, so `streams` tries another team's run.
            (_, "Queries") => assert_eq!(refusal(by_blue), Reason::Malformed),
            _ => assert_eq!(refusal(by_blue), Reason::UnknownRun, "{method}"),
        }
    }
    assert_eq!((run.counts().await, run.status().await), (Counts::default(), v1::RunStatus::Open));
}

#[tokio::test]
async fn another_team_gets_neither_a_paid_answer_nor_the_run_of_a_key() {
    let teacher = Teacher::durable().await;
    let (red, blue) = (teacher.team("red").await, teacher.team("blue").await);
    let run = red.try_start("thirds", "key").await.unwrap();
    run.member(&["a"]).await.unwrap();
    for caller in [blue, teacher.anonymous()] {
        assert_ne!(caller.try_start("thirds", "key").await.unwrap().id, run.id);
        let borrowed = Run { caller, id: run.id.clone() };
        assert_eq!(refusal(borrowed.member(&["a"]).await), Reason::UnknownRun);
        assert_eq!(refusal(borrowed.finish(THIRDS).await), Reason::UnknownRun);
    }
}

#[tokio::test]
async fn a_runs_public_number_does_not_open_it() {
    let teacher = Teacher::durable().await;
    let run = teacher.anonymous().start("thirds").await;
    let guessed = Run { id: format!("{}{:016x}", &run.id[..16], 0), ..run };
    assert_eq!(refusal(guessed.get().await), Reason::UnknownRun);
}

#[tokio::test]
async fn anonymous_callers_only_practise() {
    let teacher = Teacher::durable().await;
    teacher.add(ranked("final", SECRET)).await.unwrap();
    let anonymous = teacher.anonymous();
    assert_eq!(anonymous.targets().await.iter().map(|target| &target.name).collect::<Vec<_>>(), ["thirds"]);
    for name in ["final", "finel"] {
        let status = anonymous.try_start(name, "").await.err().unwrap();
        assert_eq!(
            status.message(),
            format!("there is no target `{name}` (you sent no token, and ranked targets need one)")
        );
    }
    for method in methods().iter().filter(|method| method.starts_with("Admin")) {
        assert_eq!(refusal(anonymous.send(method, ()).await), Reason::BadToken);
    }
}

#[tokio::test]
async fn a_token_stops_working_on_every_replica_at_once_and_its_results_stay() {
    let ledger = Ledger::new().await;
    let (one, two) = (ledger.serve().await, ledger.serve().await);
    let run = one.team("red").await.start("thirds").await.at(&two);
    run.member(&["a"]).await.unwrap();
    let request = v1::ReplaceTokenRequest { team: "red".into() };
    let replaced: v1::ReplaceTokenResponse = one.host().call("Admin/ReplaceToken", request).await.unwrap();
    assert_eq!(refusal(run.member(&["b"]).await), Reason::BadToken);
    assert_eq!(refusal(run.member(&["a"]).await), Reason::BadToken);
    let resumed = Run { caller: two.with_token(&replaced.team.unwrap().token), ..run };
    assert_eq!(resumed.counts().await.mq, 1);
}

#[cfg(unix)]
#[tokio::test]
async fn the_data_folder_is_private_and_holds_no_teams_token() {
    use std::os::unix::fs::PermissionsExt;

    let ledger = Ledger::sqlite();
    let teacher = ledger.serve().await;
    let token = teacher.team("red").await.token.unwrap();
    let admin_token =
        || std::fs::read(arboracle_server::admin_token_file(ledger.folder.path()).unwrap()).unwrap();
    assert_eq!(admin_token(), admin_token());
    teacher.server.stop().await;
    for file in std::fs::read_dir(ledger.folder.path()).unwrap().map(|entry| entry.unwrap().path()) {
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0, "{file:?}");
        assert!(!String::from_utf8_lossy(&std::fs::read(&file).unwrap()).contains(&token), "{file:?}");
    }
}
