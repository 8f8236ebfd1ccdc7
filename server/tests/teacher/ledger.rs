//! Restarts, replicas, failed commits and backups.

use arboracle_proto::Reason;
use arboracle_proto::v1::{self, RunStatus};
use arboracle_server::{LedgerError, Server, StartError, back_up};
use futures::future::join_all;

use crate::support::{Ledger, SECRET, THIRDS, WRONG, ranked, refusal, word};

#[tokio::test]
async fn a_reply_that_a_restart_lost_is_not_paid_for_again() {
    let ledger = Ledger::new().await;
    let before = ledger.serve().await;
    let run = before.team("red").await.start("thirds").await;
    let paid =
        (run.member(&["a", "b"]).await.unwrap(), run.equivalent(WRONG).await.unwrap(), run.counts().await);
    before.server.stop().await;

    let after = ledger.serve().await;
    let run = run.at(&after);
    assert_eq!(
        (run.member(&["a", "b"]).await.unwrap(), run.equivalent(WRONG).await.unwrap(), run.counts().await),
        paid
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn replicas_share_a_run_and_its_budget() {
    let ledger = Ledger::new().await;
    let (one, two) = (ledger.serve().await, ledger.serve().await);
    one.add(v1::AddTargetRequest { budget: Some(21), ..ranked("t", SECRET) }).await.unwrap();
    // The replicas race only for the last of a budget, so many runs spend theirs.
    for team in 0..30 {
        let run = one.team(&format!("team{team}")).await.start("t").await;
        let runs = [run.at(&two), run];
        // Each word is asked at both replicas at once.
        let ask = async |caller: usize| {
            for number in (caller / 2..).step_by(16) {
                let mut answer = runs[caller % 2].member(&[&word(number)]).await;
                while answer.as_ref().is_err_and(|status| Reason::of(status) == Some(Reason::SlowDown)) {
                    answer = runs[caller % 2].member(&[&word(number)]).await;
                }
                if answer.is_err() {
                    assert_eq!(refusal(answer), Reason::BudgetSpent);
                    return number / 16;
                }
            }
            unreachable!()
        };
        let answered = join_all((0..32).map(ask)).await;
        assert!(answered.chunks(2).all(|pair| pair[0] == pair[1]), "{answered:?}");
        assert_eq!((answered.iter().sum::<usize>(), runs[0].counts().await.cost), (42, 21));
    }
}

/// Makes every commit of an entry fail after its insert has returned rows, as a full disk does.
const FAIL_AT_COMMIT: &str = "
    CREATE TABLE broken (run BIGINT REFERENCES runs (id) DEFERRABLE INITIALLY DEFERRED);
    CREATE TRIGGER fail AFTER INSERT ON entries BEGIN INSERT INTO broken VALUES (-1); END";

#[tokio::test]
async fn no_answer_leaves_when_its_commit_fails() {
    let ledger = Ledger::sqlite();
    let teacher = ledger.serve().await;
    let run = teacher.anonymous().start("thirds").await;
    run.member(&["b"]).await.unwrap();
    ledger.tamper(FAIL_AT_COMMIT).await;
    assert_eq!(refusal(run.member(&["a"]).await), Reason::LedgerUnavailable);
    for answer in join_all((0..20).map(async |number| run.member(&[&word(number), "a"]).await)).await {
        assert_eq!(refusal(answer), Reason::LedgerUnavailable);
    }
    assert_eq!(refusal(run.equivalent(THIRDS).await), Reason::LedgerUnavailable);
    assert_eq!(refusal(run.sample(v1::SampleKind::Random, 0, 1).await), Reason::LedgerUnavailable);
    assert_eq!(refusal(run.finish(THIRDS).await), Reason::LedgerUnavailable);

    ledger.tamper("DROP TRIGGER fail").await;
    run.member(&["a"]).await.unwrap();
    assert_eq!((run.counts().await.cost, run.status().await), (2, RunStatus::Open));
}

#[tokio::test]
async fn a_finish_that_broke_off_after_closing_judges_only_the_same_hypothesis() {
    let ledger = Ledger::sqlite();
    let teacher = ledger.serve().await;
    let run = teacher.anonymous().start("thirds").await;
    ledger.tamper("CREATE TRIGGER fail BEFORE INSERT ON entries WHEN NEW.number = 2 BEGIN SELECT RAISE(FAIL, 'no'); END").await;
    assert_eq!(refusal(run.finish(THIRDS).await), Reason::LedgerUnavailable);
    ledger.tamper("DROP TRIGGER fail").await;
    assert_eq!(refusal(run.finish(WRONG).await), Reason::RunClosed);
    assert!(run.finish(THIRDS).await.unwrap());
}

#[tokio::test]
async fn a_backup_of_a_serving_ledger_restores_teams_targets_and_runs() {
    let (ledger, restored) = (Ledger::sqlite(), Ledger::sqlite());
    let teacher = ledger.serve().await;
    teacher.add(ranked("final", SECRET)).await.unwrap();
    let run = teacher.team("red").await.start("final").await;
    run.member(&["a", "b"]).await.unwrap();
    let copy = restored.folder.path().join("ledger.sqlite");
    back_up(ledger.folder.path(), &copy).await.unwrap();
    run.member(&["a,b"]).await.unwrap();
    assert!(back_up(ledger.folder.path(), &copy).await.is_err(), "a backup replaces no file");

    let teacher = restored.serve().await;
    let run = run.at(&teacher);
    assert_eq!(run.member(&["a", "b"]).await.unwrap(), [true, false]);
    assert_eq!(run.equivalent(SECRET).await.unwrap(), None);
    assert_eq!(teacher.board().await, ["1 red 1 3"]);
}

#[tokio::test]
async fn a_ledger_from_a_later_version_is_not_opened() {
    let ledger = Ledger::sqlite();
    ledger.serve().await.server.stop().await;
    ledger.tamper("INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time) VALUES (9999, 'later', 1, x'00', 0)").await;
    assert!(matches!(Server::start(ledger.config()).await, Err(StartError::Ledger(_))));
}

#[tokio::test]
async fn a_ledger_that_is_cut_short_is_refused_as_damaged() {
    let whole = Ledger::sqlite();
    whole.serve().await.server.stop().await;
    let bytes = std::fs::read(whole.folder.path().join("ledger.sqlite")).unwrap();
    for length in [0, 1, 1024, bytes.len() / 2048 * 1024, bytes.len() - 1024, bytes.len() - 1] {
        let ledger = Ledger::sqlite();
        std::fs::write(ledger.folder.path().join("ledger.sqlite"), &bytes[..length]).unwrap();
        let error = Server::start(ledger.config()).await.err();
        assert!(matches!(error, Some(StartError::Ledger(LedgerError::Damaged(_)))), "{length}: {error:?}");
    }
}

#[tokio::test]
async fn a_new_description_retires_no_target() {
    let ledger = Ledger::new().await;
    let run = ledger.serve().await.anonymous().start("thirds").await;
    let teacher = ledger.serve_with(|config| config.offers[0].description = "new".into()).await;
    assert_eq!(run.at(&teacher).member(&["b"]).await.unwrap(), [true]);
    assert_eq!(teacher.anonymous().targets().await[0].description, "new");
}

/// On PostgreSQL alone.
#[tokio::test(flavor = "multi_thread")]
async fn replicas_start_together_under_repeatable_read_and_outlive_their_connections() {
    let ledger = Ledger::new().await;
    let Some(url) = &ledger.postgres else { return };
    let mut connection = <sqlx::AnyConnection as sqlx::Connection>::connect(url).await.unwrap();
    let name = url.rsplit('/').next().unwrap();
    let strict = format!("ALTER DATABASE {name} SET default_transaction_isolation = 'repeatable read'");
    sqlx::raw_sql(sqlx::AssertSqlSafe(strict)).execute(&mut connection).await.unwrap();
    let replicas = join_all((0..4).map(|_| ledger.serve())).await;

    let cut = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()";
    sqlx::raw_sql(cut).execute(&mut connection).await.unwrap();
    // No restart is quicker.
    tokio::time::sleep(std::time::Duration::from_millis(300)).await;
    for (number, replica) in replicas.iter().enumerate() {
        replica.team(&format!("team {number}")).await;
    }
}
