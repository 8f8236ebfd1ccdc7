//! `serve` and the host's commands.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Ran, arboracle, run, run_with_input};

const SECRET: &str = "# The secret: no bb, and a at the end\naccepting: Q\nε -> P\nP,a -> Q\nQ,a -> Q\nP,b -> R\nQ,b -> R\nR,a -> Q";

/// A server in a folder of its own.
pub struct Served {
    server: Child,
    url: String,
    folder: TempDir,
}

impl Served {
    pub fn start(folder: TempDir, options: &str) -> Self {
        Self::spawn(arboracle(&format!("serve --listen 127.0.0.1:0 {options}")), folder)
    }

    fn spawn(mut command: Command, folder: TempDir) -> Self {
        let mut server = command.current_dir(&folder).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(server.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let url = line.trim().strip_prefix("listening on ").unwrap_or_default().to_owned();
        Self { server, url, folder }
    }

    pub fn new() -> Self {
        Self::start(TempDir::new().unwrap(), "")
    }

    pub fn anonymous(&self, arguments: &str) -> Command {
        let mut command = arboracle(&format!("{arguments} --server {}", self.url));
        command.current_dir(&self.folder);
        command
    }

    fn admin_token(&self) -> String {
        std::fs::read_to_string(self.folder.path().join("arboracle-data/admin-token")).unwrap()
    }

    pub fn host(&self, arguments: &str) -> Command {
        let mut command = self.anonymous(arguments);
        command.env("ARBORACLE_ADMIN_TOKEN", self.admin_token()).env("ARBORACLE_TOKEN", "a-teams-token");
        command
    }

    pub fn team(&self, name: &str) -> String {
        let added = run(&mut self.host(&format!("team add {name} --json"))).json(0);
        assert_eq!(added["team"], name);
        added["token"].as_str().unwrap().into()
    }

    fn learn(&self, token: &str, arguments: &str) -> Ran {
        run(&mut self.anonymous(&format!("learn {arguments} --json --token {token}")))
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.server.kill().unwrap();
        self.server.wait().unwrap();
    }
}

#[test]
fn a_competition_runs_from_the_roster_to_the_export() {
    let served = Served::new();
    let roster = "\u{feff}Course 101;\r\nStudent;Team\r\nAnn;red\r\nBo;red\r\nCy;=1+1\r\n";
    let tokens = run_with_input(&mut served.host("team import -"), roster).text(0);
    let rows: Vec<_> = tokens.lines().map(|line| line.split_once(',').unwrap()).collect();
    assert_eq!(rows.iter().map(|row| row.0).collect::<Vec<_>>(), ["team", "red", "'=1+1"]);
    assert_eq!(run_with_input(&mut served.host("team import - --json"), roster).json(0), json!([]));

    run_with_input(&mut served.host("target add - --name final --ranked --eq-cost 10"), SECRET).text(0);
    run(&mut served.host("target family exam --instances 2 --states 12 --letters 2")).text(0);
    let red = rows[1].1;
    assert!(!run(&mut served.anonymous(&format!("targets --json --token {red}"))).text(0).contains("secret"));
    served.learn(red, "final").fails_with("ranked");
    let reports =
        ["final", "exam-1", "exam-2"].map(|target| served.learn(red, &format!("{target} --ranked")).json(0));
    assert_eq!(reports[1]["states"], 12);
    let sum = |count: &str| reports.iter().map(|report| report[count].as_u64().unwrap()).sum::<u64>();
    let board = run(&mut served.anonymous(&format!("board --json --token {red}"))).json(0);
    assert_eq!(
        board[0],
        json!({"rank": 1, "team": "red", "solved": 3, "cost": sum("cost"), "mq": sum("mq"), "eq": sum("eq")})
    );
    assert!(run(&mut served.host("board --csv")).text(0).ends_with("2,'=1+1,0,0,0,0\n"));

    let runs = run(&mut served.host("run export --json")).json(0);
    assert_eq!([&runs[0]["target"], &runs[0]["cost"]], [&reports[0]["target"], &reports[0]["cost"]]);
    let id = runs[0]["run"].as_str().unwrap();
    run(&mut served.host(&format!("run void {id} --reason copied"))).text(0);
    let Value::Array(steps) = run(&mut served.host(&format!("run show {id} --json"))).json(0) else {
        panic!()
    };
    assert_eq!(
        steps.iter().rev().take(2).map(|step| &step["answer"]).collect::<Vec<_>>(),
        ["copied", "equivalent"]
    );
    assert_eq!(run(&mut served.host("board --json")).json(0)[0]["solved"], 2);
    assert!(run(&mut served.host("run export")).text(0).contains(&format!("{id},red,final,true,void,")));
}

#[test]
fn tokens_times_and_budgets_take_effect() {
    let served = Served::new();
    let old = served.team("red");
    let new = run(&mut served.host("team token red")).text(0);
    served.learn(&old, "copy").fails_with("revoked");
    run_with_input(&mut served.host("target add - --name tight --budget 2"), SECRET).text(0);
    assert_eq!(served.learn(&new, "tight").json(1)["outcome"], "out_of_budget");
    run(&mut served.host("target schedule tight --closes 2020-01-01T00:00")).fails_with("zone");
    run(&mut served.host("target schedule tight --closes 2020-01-01T01:00+01:00")).text(0);
    served.learn(&new, "tight").fails_with("closed at 2020-01-01T00:00:00Z");
    run(&mut served.host("target retire tight")).text(0);
    served.learn(&new, "tight").fails_with("no target");
    run(&mut served.anonymous(&format!("team revoke red --token {new}"))).fails_with("ARBORACLE_ADMIN_TOKEN");
    run(&mut served.host("team revoke red")).text(0);
    assert_eq!(run(&mut served.host("team list --json")).json(0), json!([{"name": "red", "revoked": true}]));
}

#[test]
fn a_backup_serves_the_same_teams() {
    let (served, folder) = (Served::new(), TempDir::new().unwrap());
    let token = served.team("red");
    let paid = served.learn(&token, "copy --run key").json(0);
    run(arboracle("backup").arg(folder.path().join("ledger.sqlite")).current_dir(&served.folder)).text(0);
    let restored = Served::start(folder, "--data .");
    assert_eq!(restored.learn(&token, "copy --run key").json(0), paid);
}

#[test]
fn tls_carries_a_run_and_an_unknown_certificate_is_refused() {
    let folder = TempDir::new().unwrap();
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    std::fs::write(folder.path().join("cert.pem"), identity.cert.pem()).unwrap();
    std::fs::write(folder.path().join("key.pem"), identity.signing_key.serialize_pem()).unwrap();
    let served = Served::start(folder, "--tls-cert cert.pem --tls-key key.pem");
    assert!(served.url.starts_with("https://"));
    let token = run(&mut served.host("team add red --ca-cert cert.pem")).text(0);
    assert_eq!(served.learn(&token, "copy --ca-cert cert.pem").json(0)["outcome"], "equivalent");
    assert_eq!(run(&mut served.anonymous("health --ca-cert cert.pem")).text(0), "serving\n");
    assert_eq!(run(&mut served.anonymous("health")).code, Some(2));
}

#[test]
fn logs_are_json_on_request_and_hold_no_token() {
    let mut served = Served::start(TempDir::new().unwrap(), "--log-json --log arboracle=trace");
    let token = served.team("red");
    served.learn(&token, "tomita-1").json(0);
    served.server.kill().unwrap();
    let log = std::io::read_to_string(served.server.stderr.take().unwrap()).unwrap();
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(lines.iter().any(|line| line["fields"]["method"] == "Equivalence"), "{log}");
    assert!(!log.contains(&token) && !log.contains(served.admin_token().trim()));
}

#[test]
fn a_server_that_cannot_start_says_why() {
    let served = Served::new();
    let serve = |options: &str| run(arboracle(&format!("serve {options}")).current_dir(&served.folder));
    serve(&format!("--listen {}", served.url.trim_start_matches("http://"))).fails_with("cannot listen");
    std::fs::write(served.folder.path().join("broken.fta"), "a -> E\ng(E -> E").unwrap();
    serve("--listen 127.0.0.1:0 --targets .").fails_with("broken.fta:2:");
    serve("--listen 127.0.0.1:0 --database ledger.db").fails_with("postgres://");
}

#[test]
fn importing_again_appends_the_new_teams_with_their_other_columns() {
    let served = Served::new();
    let import = |roster: &str| run_with_input(&mut served.host("team import - --out tokens.csv"), roster);
    let tokens = || std::fs::read_to_string(served.folder.path().join("tokens.csv")).unwrap();
    import("Mail;Team\nann@x;=Sum\nbo@x;=Sum\n").text(0);
    let first = tokens();
    import("Mail;Team\nann@x;=Sum\ncy@x;Voles\n").text(0);
    let all = tokens();
    let rows: Vec<_> = all.lines().map(|line| line.rsplit_once(',').unwrap()).collect();
    assert_eq!(
        rows.iter().map(|row| row.0).collect::<Vec<_>>(),
        ["Mail,Team", "ann@x,'=Sum", "bo@x,'=Sum", "cy@x,Voles"]
    );
    assert!(all.starts_with(&first) && rows[1].1 == rows[2].1);
    served.learn(rows[3].1, "tomita-1").json(0);

    import("Mail;Team\ndi@x;voles\n").fails_with("looks like");
    import("team\nMice\n").fails_with("name another file");
    import(&all).text(0);
    let board = run(&mut served.host("board --csv")).text(0);
    assert_eq!(run_with_input(&mut served.host("team import - --json"), &board).json(0), json!([]));
    assert_eq!((tokens(), board.lines().count()), (all, 3));
}

#[test]
fn mishaps_have_remedies_and_each_act_is_recorded() {
    let served = Served::new();
    let (red, host) = (served.team("red"), |arguments: &str| run(&mut served.host(arguments)).text(0));
    served.team("test");
    let mut add =
        served.host("target add - --name final --ranked --credit --budget 1 --closes 2017-06-01T12:00Z");
    assert_eq!(
        run_with_input(&mut add, SECRET).text(0),
        "added final; closes 2017-06-01T12:00:00Z (passed)\n"
    );
    assert!(run(served.host("targets").env_remove("ARBORACLE_TOKEN")).text(0).contains("closes 2017"));
    run(&mut served.anonymous("learn final --ranked")).fails_with("token");
    host("target set final --team red --closes 2099-01-01T00:00Z --budget 9 --reason illness");
    assert!(host("target list").contains("; for red: budget 9, closes 2099-01-01T00:00:00Z"));

    let submit = |options: &str, text: &str| {
        run_with_input(
            &mut served.anonymous(&format!("run submit final - --json --token {red} {options}")),
            text,
        )
    };
    submit("", SECRET).fails_with("--ranked");
    submit("--ranked", "accepting: P\nε -> P\nP,c -> P").fails_with("no symbol c");
    let wrong = submit("--ranked", "accepting: Q\nε -> P\nP,b -> P\nP,a -> Q\nQ,a -> Q\nQ,b -> P").json(1);
    assert!(wrong["credit"].as_f64().unwrap() > 0.0);
    let id = wrong["run"].as_str().unwrap();
    run(&mut served.host(&format!("run reopen {id}"))).fails_with("--reason");
    host(&format!("run reopen {id} --reason wrong-file"));
    assert_eq!(submit("--ranked", SECRET).json(0)["status"], "solved");

    host("team hide test --reason rehearsal");
    host("board freeze 2020-01-01T00:00Z");
    assert_eq!(
        host("board --by-target --csv"),
        "rank,team,solved,cost,mq,eq,credit,final,final credit\n1,red,1,0,0,0,1,0,1\n"
    );
    assert_eq!(run(&mut served.anonymous("board --json")).json(0)[0]["solved"], 0);
    served.learn(&red, "tomita-1 --algorithm drewes-hoegberg").json(0);
    assert!(host("run export").ends_with(",drewes-hoegberg,\n"));
    assert_eq!(host("run prune --before 2099-01-01T00:00Z"), "practice runs deleted: 1\n");
    let acts = run(&mut served.host("acts --json")).json(0);
    let reasons: Vec<_> = acts.as_array().unwrap().iter().map(|act| &act["reason"]).collect();
    assert_eq!(reasons, ["", "", "", "illness", "wrong-file", "rehearsal", "", ""]);
}

#[cfg(unix)]
#[test]
fn silent_connections_lock_nobody_out() {
    let mut shell = Command::new("sh");
    shell.args([
        "-c",
        r#"ulimit -n 100 && exec "$0" serve --listen 127.0.0.1:0"#,
        env!("CARGO_BIN_EXE_arboracle"),
    ]);
    shell.env_clear().stdout(std::process::Stdio::piped()).stderr(std::process::Stdio::piped());
    let mut served = Served::spawn(shell, TempDir::new().unwrap());
    let connect = |_| std::net::TcpStream::connect(served.url.trim_start_matches("http://")).unwrap();
    let _silent: Vec<_> = (0..120).map(connect).collect();
    served.learn(&served.team("red"), "tomita-1").json(0);
    served.server.kill().unwrap();
    let log = std::io::read_to_string(served.server.stderr.take().unwrap()).unwrap();
    assert_eq!(log.matches("too many connections").count(), 1, "{log}");
}
