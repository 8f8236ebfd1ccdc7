//! `arboracle target`.

use std::path::PathBuf;

use arboracle_proto::v1::{self, Policy, Source, add_target_request::Language};
use arboracle_server::Offer;
use jiff::Timestamp;
use serde_json::json;

use super::{Admin, Client};
use crate::Exit;
use crate::choices::one_of;
use crate::generate::Size;
use crate::output::Style;
use crate::remote::Remote;

/// Add, schedule and retire the targets of a running teacher
#[derive(clap::Args)]
#[command(mut_args(|option| option.global(true)), after_help = "\
These commands need the admin token. Only a target's times can change once it is added.

Examples:
  arboracle target add parity.fta --name warm-up
  arboracle target add secret.timbuk --name final --ranked --budget 5000 --closes 2030-06-01T12:00Z
  arboracle target family exam --instances 3 --states 30 --letters 2
  arboracle target retire warm-up")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    style: Style,
    #[command(flatten)]
    remote: Remote,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add the automaton in a file
    Add(Add),
    /// Add ranked random targets NAME-1, NAME-2 and so on, secret and different for each team
    Family(Family),
    /// Move the opening or closing time of a target or a family
    #[command(group(clap::ArgGroup::new("times").args(["opens", "closes"]).multiple(true).required(true)))]
    Schedule {
        /// The target or family
        name: String,
        #[command(flatten)]
        times: Times,
    },
    /// Close a target or a family for good. Its results stay
    Retire {
        /// The target or family
        name: String,
    },
}

#[derive(clap::Args)]
struct Add {
    /// A .fta, .timbuk, .dot or .json file, or `-` for standard input
    file: PathBuf,
    /// What starts a run [default: the file's name without its extension]
    #[arg(long, required_if_eq("file", "-"))]
    name: Option<String>,
    /// Give each team one run for good, and count it on the board
    #[arg(long)]
    ranked: bool,
    /// Tell learners the number of states
    #[arg(long)]
    publish_states: bool,
    /// The seed of random counterexamples. A ranked target gets a secret one
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "ranked")]
    seed: u64,
    #[command(flatten)]
    terms: Terms,
}

#[derive(clap::Args)]
struct Family {
    /// What the targets' names start with
    name: String,
    /// How many targets each team gets
    #[arg(long, value_name = "N", default_value_t = 1)]
    instances: u32,
    #[command(flatten)]
    terms: Terms,
    #[command(flatten)]
    size: Size,
}

#[derive(clap::Args)]
struct Terms {
    /// One line for people [default: for practice, the file's leading comment]
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// The most that a run may cost
    #[arg(long, value_name = "N")]
    budget: Option<u64>,
    /// The price of an equivalence query, in membership queries [default: 1]
    #[arg(long, value_name = "N")]
    eq_cost: Option<u64>,
    /// What a run may use [default: all for practice, mq,eq if ranked]
    #[arg(long, value_delimiter = ',', value_parser = one_of(Source::all(), Source::word))]
    sources: Vec<Source>,
    /// How counterexamples are chosen
    #[arg(long, default_value = "smallest", value_parser = one_of(Policy::all(), Policy::word))]
    policy: Policy,
    #[command(flatten)]
    times: Times,
}

#[derive(clap::Args)]
struct Times {
    /// When it starts to take queries, such as 2030-05-01T09:00+02:00
    #[arg(long, value_name = "TIME", value_parser = seconds)]
    opens: Option<i64>,
    /// When it stops taking new queries
    #[arg(long, value_name = "TIME", value_parser = seconds)]
    closes: Option<i64>,
}

impl Args {
    #[tokio::main(flavor = "current_thread")]
    pub async fn run(self) -> anyhow::Result<Exit> {
        let mut admin = Admin::new(&self.remote)?;
        let (done, names) = match self.action {
            Action::Add(file) => ("added", add(&mut admin, file.request()?).await?),
            Action::Family(family) => ("added", add(&mut admin, family.request()?).await?),
            Action::Schedule { name, times: Times { opens, closes } } => {
                let request = v1::ScheduleTargetRequest { name: name.clone(), opens, closes };
                admin.call(Client::schedule_target, request).await?;
                ("scheduled", vec![name])
            }
            Action::Retire { name } => {
                let request = v1::RetireTargetRequest { name: name.clone() };
                admin.call(Client::retire_target, request).await?;
                ("retired", vec![name])
            }
        };
        self.style.print(&json!({ done: names }), || format!("{done} {}", names.join(", ")))?;
        Ok(Exit::Done)
    }
}

async fn add(admin: &mut Admin, request: v1::AddTargetRequest) -> anyhow::Result<Vec<String>> {
    let added = admin.call(Client::add_target, request).await?;
    Ok(added.targets.into_iter().map(|target| target.name).collect())
}

impl Add {
    fn request(mut self) -> anyhow::Result<v1::AddTargetRequest> {
        let Offer { name, description, automaton, .. } = Offer::from_file(&self.file)?;
        // A file's comment tends to say what its language is.
        if !self.ranked {
            self.terms.description.get_or_insert(description);
        }
        let alphabet = Some((&**automaton.alphabet()).into());
        let language = Language::Automaton(v1::Automaton { alphabet, hypothesis: Some((&automaton).into()) });
        let request = self.terms.request(self.name.unwrap_or(name), language);
        let Self { ranked, publish_states, seed, .. } = self;
        Ok(v1::AddTargetRequest { ranked, publish_states, seed, ..request })
    }
}

impl Family {
    fn request(self) -> anyhow::Result<v1::AddTargetRequest> {
        let spec = self.size.spec();
        spec.alphabet()?;
        let family = v1::Family {
            instances: self.instances,
            dimension: spec.dimension.into(),
            states: spec.states.try_into()?,
            ranks: spec.ranks,
            transitions: spec.transitions.map(u32::try_from).transpose()?,
        };
        Ok(self.terms.request(self.name, Language::Family(family)))
    }
}

impl Terms {
    fn request(self, name: String, language: Language) -> v1::AddTargetRequest {
        v1::AddTargetRequest {
            name,
            description: self.description.unwrap_or_default(),
            language: Some(language),
            sources: self.sources.into_iter().map(i32::from).collect(),
            eq_cost: self.eq_cost,
            budget: self.budget,
            policy: self.policy.into(),
            opens: self.times.opens,
            closes: self.times.closes,
            ..Default::default()
        }
    }
}

/// A time must name its zone, since the host and the server may be in different ones.
fn seconds(text: &str) -> Result<i64, &'static str> {
    let time = if text == "now" { Ok(Timestamp::now()) } else { text.parse() };
    time.map(Timestamp::as_second).map_err(
        |_| "expected `now`, or a time with its zone such as 2030-05-01T09:00Z or 2030-05-01T09:00+02:00",
    )
}
