//! A ledger that version 0.1.0 wrote opens whole. tests/released/write.sh made it, with the reports beside it.

use arboracle_automata::Alphabet;
use arboracle_proto::Reason;
use arboracle_proto::v1::{self, SampleKind};
use arboracle_server::bundled;
use arboracle_server::export::{RunRow, Step};
use serde_json::{Value, json};
use sqlx::{AnyConnection, AssertSqlSafe, Connection};

use crate::support::{Ledger, Run, SECRET, Teacher, ranked, refusal};

fn report(text: &str) -> Vec<Value> {
    serde_json::from_str(text).unwrap()
}

/// On PostgreSQL, it is the same rows under the first migration.
async fn serve_released() -> Teacher {
    let ledger = Ledger::new().await;
    std::fs::write(ledger.folder.path().join("ledger.sqlite"), include_bytes!("../released/ledger.sqlite"))
        .unwrap();
    if let Some(url) = &ledger.postgres {
        let (mut from, mut to) = (ledger.connect().await, AnyConnection::connect(url).await.unwrap());
        sqlx::migrate!().run_to(1, &mut to).await.unwrap();
        for table in ["server", "teams", "targets", "runs", "instances", "entries"] {
            let select = format!("SELECT name FROM pragma_table_info('{table}')");
            let names: Vec<String> =
                sqlx::query_scalar(AssertSqlSafe(select)).fetch_all(&mut from).await.unwrap();
            let literal =
                |name| format!("iif(typeof({name}) = 'blob', quote('\\x' || hex({name})), quote({name}))");
            let values = names.iter().map(literal).collect::<Vec<_>>().join(" || ',' || ");
            let select = AssertSqlSafe(format!("SELECT {values} FROM {table}"));
            let rows: Vec<String> = sqlx::query_scalar(select).fetch_all(&mut from).await.unwrap();
            let insert = format!("INSERT INTO {table} VALUES ({})", rows.join("), ("));
            sqlx::raw_sql(AssertSqlSafe(insert)).execute(&mut to).await.unwrap();
        }
    }
    ledger.serve_with(|config| config.offers = bundled::offers()).await
}

#[tokio::test]
async fn its_board_targets_runs_and_transcripts_are_as_they_were() {
    let teacher = serve_released().await;
    let host = teacher.host();
    let board: v1::GetBoardResponse = host.call("Board/GetBoard", ()).await.unwrap();
    assert_eq!(json!(board.rows), json!(report(include_str!("../released/board.json"))));

    let hosted: v1::ListHostedTargetsResponse = host.call("Admin/ListHostedTargets", ()).await.unwrap();
    assert!(hosted.targets.iter().all(|target| !target.retired));
    let targets = host.targets().await;
    for old in report(include_str!("../released/targets.json")) {
        let new = targets.iter().find(|target| target.name == old["name"]).unwrap();
        assert_eq!(
            json!([new.ranked, new.eq_cost, new.budget, new.policy().word(), new.closes, new.states]),
            json!(["ranked", "eq_cost", "budget", "policy", "closes", "states"].map(|field| &old[field]))
        );
    }

    let mut records = host.call::<v1::ListRunsResponse>("Admin/ListRuns", ()).await.unwrap().runs;
    records.sort_by_key(|record| record.started_ms);
    let transcripts =
        serde_json::Deserializer::from_str(include_str!("../released/transcripts.json")).into_iter::<Value>();
    let runs = report(include_str!("../released/runs.json"));
    assert_eq!(records.len(), runs.len());
    for ((record, mut old), transcript) in records.into_iter().zip(runs).zip(transcripts) {
        let row = RunRow::from(record);
        (old["learner"], old["credit"]) = (json!(""), Value::Null);
        assert_eq!(json!(row), old);
        let alphabet = targets.iter().find(|target| target.name == row.target).unwrap().alphabet.clone();
        let (alphabet, mut mq) = (Alphabet::try_from(alphabet.unwrap()).unwrap(), 0);
        let entries = Run { caller: host.clone(), id: row.run }.transcript(&teacher).await;
        let step = |entry: &v1::Entry| {
            Step::read(entry, std::mem::replace(&mut mq, entry.counts.unwrap().mq), &alphabet, 1 << 20)
                .unwrap()
        };
        assert_eq!(json!(entries.iter().map(step).collect::<Vec<_>>()), transcript.unwrap());
    }
}

#[tokio::test]
async fn its_tokens_work_and_its_open_runs_go_on() {
    let teacher = serve_released().await;
    let tokens = report(include_str!("../released/tokens.json"));
    let [_, blue, green] = [0, 1, 2].map(|team| teacher.with_token(tokens[team]["token"].as_str().unwrap()));
    assert_eq!(refusal(green.try_start("copy", "").await), Reason::BadToken);

    for (target, term) in [("tomita-3", "1,0"), ("final", "a,b"), ("exam-1", "a,b")] {
        let run = blue.try_start(target, "key").await.unwrap();
        // The batch that write.sh paid for.
        let forest = Some(v1::Forest { symbols: vec![0, 1, 1, 1], children: vec![0, 0, 2] });
        run.batch(v1::MembershipRequest { forest, roots: vec![0, 1, 3], ..Default::default() })
            .await
            .unwrap();
        run.member(&[term]).await.unwrap();
        assert_eq!(run.counts().await.mq, 4, "{target}");
    }
    blue.try_start("copy", "key").await.unwrap().sample(SampleKind::Characteristic, 2, 2).await.unwrap();
    assert_eq!(blue.start("final").await.equivalent(SECRET).await.unwrap(), None);
    assert!(teacher.board().await.iter().any(|row| row.ends_with("blue 1 14")));
    assert_eq!(refusal(teacher.add(ranked("again", SECRET)).await), Reason::Conflict);
}
