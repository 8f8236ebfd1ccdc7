//! `arboracle target`.

use std::path::PathBuf;

use arboracle_proto::v1::{self, Policy, Source, add_target_request::Language};
use arboracle_server::Offer;
use jiff::Timestamp;
use serde_json::json;

use super::{Admin, Client, Why, seconds, target_list};
use crate::Exit;
use crate::choices::one_of;
use crate::generate::Size;
use crate::output::Style;
use crate::remote::Remote;

/// List, add, schedule, extend and retire the targets of a running teacher
#[derive(clap::Args)]
#[command(mut_args(|option| option.global(true)), after_help = "\
These commands need the admin token. Once a target is added, only its times can change and its budget can rise.

Examples:
  arboracle target add parity.fta --name warm-up
  arboracle target add secret.timbuk --name final --ranked --budget 5000 --closes 2030-06-01T12:00Z
  arboracle target family exam --instances 3 --states 30 --letters 2
  arboracle target set exam --team red --closes 2030-06-03T12:00Z --reason illness
  arboracle target retire warm-up")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    why: Why,
    #[command(flatten)]
    style: Style,
    #[command(flatten)]
    remote: Remote,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List every target with its terms, times and runs
    List,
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
    /// Raise the budget of a target or a family, for all teams or one, or give one team more time
    #[command(group(clap::ArgGroup::new("terms").args(["budget", "closes"]).multiple(true).required(true)))]
    Set {
        /// The target or family
        name: String,
        /// The new budget
        #[arg(long, value_name = "N")]
        budget: Option<u64>,
        /// Only for this team
        #[arg(long)]
        team: Option<String>,
        /// When it closes for that team
        #[arg(long, value_name = "TIME", value_parser = seconds, requires = "team")]
        closes: Option<i64>,
    },
    /// Close a target or a family for good. Its results stay
    Retire {
        /// The target or family
        name: String,
    },
}

#[derive(clap::Args)]
struct Add {
    /// A file of an automaton or a grammar, or `-` for standard input
    file: PathBuf,
    /// The target's name [default: the file's name without its extension]
    #[arg(long, required_if_eq("file", "-"))]
    name: Option<String>,
    /// Allow each team only one run, and count it on the board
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
    #[command(flatten)]
    reading: crate::files::Reading,
}

#[derive(clap::Args)]
struct Family {
    /// What the targets' names start with
    name: String,
    /// How many targets each team gets
    #[arg(long, value_name = "N", default_value_t = 1)]
    instances: u32,
    /// Make it a family for practice: unranked, with a fresh instance for each run
    #[arg(long)]
    practice: bool,
    #[command(flatten)]
    terms: Terms,
    #[command(flatten)]
    size: Size,
}

#[derive(clap::Args)]
struct Terms {
    /// A one-line description [default: for practice, the file's leading comment]
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// The most that a run may cost
    #[arg(long, value_name = "N")]
    budget: Option<u64>,
    /// The price of an equivalence query, in membership queries [default: 1 for practice, 100 if ranked]
    #[arg(long, value_name = "N")]
    eq_cost: Option<u64>,
    /// What a run may use [default: all for practice, mq,eq if ranked]
    #[arg(long, value_delimiter = ',', value_parser = one_of(Source::all(), Source::word))]
    sources: Vec<Source>,
    /// How counterexamples are chosen [default: smallest for practice, random if ranked]
    #[arg(long, value_parser = one_of(Policy::all(), Policy::word))]
    policy: Option<Policy>,
    /// Give a wrong final hypothesis partial credit, by its accuracy on hidden trees
    #[arg(long)]
    credit: bool,
    #[command(flatten)]
    times: Times,
}

#[derive(Default, clap::Args)]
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
        let mut admin = Admin::new(&self.remote, self.why.reason)?;
        let change = match self.action {
            Action::List => return target_list::print(&mut admin, self.style).await.map(|()| Exit::Done),
            Action::Add(file) => add(&mut admin, file.request()?).await?,
            Action::Family(family) => add(&mut admin, family.request()?).await?,
            Action::Schedule { name, times } => {
                let request = v1::ScheduleTargetRequest {
                    name: name.clone(),
                    opens: times.opens,
                    closes: times.closes,
                };
                admin.call(Client::schedule_target, request).await?;
                Change { done: "scheduled", names: vec![name], times }
            }
            Action::Set { name, budget, team, closes } => {
                admin
                    .call(
                        Client::extend_target,
                        v1::ExtendTargetRequest { name: name.clone(), team, budget, closes },
                    )
                    .await?;
                Change { done: "extended", names: vec![name], times: Times { opens: None, closes } }
            }
            Action::Retire { name } => {
                admin.call(Client::retire_target, v1::RetireTargetRequest { name: name.clone() }).await?;
                Change { done: "retired", names: vec![name], times: Times::default() }
            }
        };
        let Change { done, names, times: Times { opens, closes } } = change;
        let times: String = super::times(opens, closes).map(|time| format!("; {time}")).collect();
        self.style.print(&json!({ done: names }), || format!("{done} {}{times}", names.join(", ")))?;
        if closes.is_some_and(|closes| closes <= Timestamp::now().as_second()) {
            tracing::warn!("that closing time has passed: `arboracle target schedule` moves it");
        }
        Ok(Exit::Done)
    }
}

/// What a command did.
struct Change {
    done: &'static str,
    names: Vec<String>,
    times: Times,
}

async fn add(admin: &mut Admin, request: v1::AddTargetRequest) -> anyhow::Result<Change> {
    let times = Times { opens: request.opens, closes: request.closes };
    let added = admin.call(Client::add_target, request).await?.targets;
    Ok(Change { done: "added", names: added.into_iter().map(|target| target.name).collect(), times })
}

impl Add {
    fn request(mut self) -> anyhow::Result<v1::AddTargetRequest> {
        let Offer { name, description, automaton, .. } = self.reading.offer(&self.file)?;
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
        Ok(v1::AddTargetRequest {
            practice: self.practice,
            ..self.terms.request(self.name, Language::Family(family))
        })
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
            policy: self.policy.unwrap_or(Policy::Unspecified).into(),
            credit: self.credit,
            opens: self.times.opens,
            closes: self.times.closes,
            ..Default::default()
        }
    }
}
