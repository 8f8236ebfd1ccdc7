//! `arboracle targets`.

use arboracle_client::Teacher;
use arboracle_proto::v1::{self, Source};
use arboracle_server::bundled;
use serde::Serialize;

use crate::output::{self, Style};
use crate::remote::Remote;
use crate::serve::admin_token_variable;
use crate::{Exit, embedded, host};

/// List a server's targets or, without --server, the bundled ones
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  arboracle targets
  arboracle targets --server http://127.0.0.1:50051 --json")]
pub struct Args {
    #[command(flatten)]
    style: Style,
    #[command(flatten)]
    remote: Remote,
}

#[derive(Serialize)]
struct Row {
    name: String,
    description: String,
    dimension: u32,
    symbols: usize,
    states: Option<u64>,
    #[serde(flatten)]
    terms: Terms,
}

/// The terms of a target, as lists show them.
#[derive(Serialize)]
pub struct Terms {
    ranked: bool,
    pub sources: Vec<String>,
    eq_cost: u64,
    budget: Option<u64>,
    pub policy: String,
    opens: Option<i64>,
    closes: Option<i64>,
    credit: bool,
}

impl Args {
    #[tokio::main(flavor = "current_thread")]
    pub async fn run(mut self) -> anyhow::Result<Exit> {
        self.remote.token = self.remote.token.filter(|token| !token.is_empty()).or_else(admin_token_variable);
        let targets = match self.remote.connection()? {
            Some(connection) => Teacher::new(&connection)?.targets().await?,
            None => {
                let (_server, teacher) = embedded::start(bundled::offers()).await?;
                teacher.targets().await?
            }
        };
        let rows: Vec<Row> = targets.into_iter().map(Row::from).collect();
        self.style.print(&rows, || {
            let header = ["NAME", "DIM", "SYMBOLS", "TERMS", "DESCRIPTION"].map(String::from);
            output::table(std::iter::once(header).chain(rows.iter().map(Row::cells)))
        })?;
        Ok(Exit::Done)
    }
}

impl From<v1::Target> for Row {
    fn from(target: v1::Target) -> Self {
        let terms = Terms::of(&target);
        let v1::Target { name, description, states, alphabet, .. } = target;
        let v1::Alphabet { dimension, symbols } = alphabet.unwrap_or_default();
        let symbols = symbols.len().saturating_sub(usize::from(dimension == 1));
        Self { name, description, dimension, symbols, states, terms }
    }
}

impl Row {
    fn cells(&self) -> [String; 5] {
        let (dimension, symbols) = (self.dimension.to_string(), self.symbols.to_string());
        [self.name.clone(), dimension, symbols, self.terms.text(), self.description.clone()]
    }
}

impl Terms {
    pub fn of(target: &v1::Target) -> Self {
        let (sources, policy) = (target.sources().map(Source::word).collect(), target.policy().word());
        let &v1::Target { ranked, eq_cost, budget, opens, closes, credit, .. } = target;
        Self { ranked, sources, eq_cost, budget, policy, opens, closes, credit }
    }

    pub fn text(&self) -> String {
        let mut terms = vec![if self.ranked { "ranked" } else { "practice" }.to_owned()];
        terms.extend((self.eq_cost != 1).then(|| format!("EQ price {}", self.eq_cost)));
        terms.extend(self.budget.map(|budget| format!("budget {budget}")));
        terms.extend(self.credit.then(|| "partial credit".to_owned()));
        terms.extend(host::times(self.opens, self.closes));
        terms.join(", ")
    }
}
