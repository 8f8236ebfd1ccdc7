//! The procedures of the main loop when membership queries fill a table.

use arboracle_automata::{Dfta, Sample};

use super::settings::Settings;
use super::strategy::Strategy;
use super::table::{Refutation, Row};
use super::table_oracle::TableOracle;
use crate::{LearnError, Oracle, Progress};

/// What a pass through the loop did.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pass {
    /// It found the first state, mended a transition or did a part of CLOSURE. The report's bound does not count these.
    Repair,
    /// It found a state, or moved some to RED.
    Round,
    /// NEXTDIST found nothing more.
    Last(Progress),
}

pub struct TableLearner<'o, O> {
    oracle: TableOracle<'o, O>,
    strategy: Strategy,
    /// Where the learner stands once no counterexample is left.
    end: Progress,
    /// The last hypothesis, minimised, if states that were guessed may be redundant.
    result: Option<Dfta>,
    /// The BLUE rows that are obviously different from all of RED.
    open: Vec<Row>,
    /// Whether CLOSURE has run to its end before.
    has_closed: bool,
}

impl<'o, O: Oracle> TableLearner<'o, O> {
    /// INIT.
    pub async fn init(oracle: &'o O, settings: &Settings, sample: &Sample) -> Result<Self, LearnError> {
        let mut oracle = TableOracle::new(oracle, settings.trace.clone());
        let mut examples = sample.examples.clone();
        for (tree, member) in &mut examples {
            *tree = oracle.table.forest.import(&sample.forest, *tree);
            oracle.examples.keep((*tree).into(), *member);
        }
        let mut strategy = Strategy::new(&mut oracle, settings, &examples).await?;
        let open = strategy.update(&mut oracle).await?;
        let end = if settings.sources.eq && oracle.inner.is_exact() {
            Progress::Equivalent
        } else {
            Progress::Unverified
        };
        Ok(Self { oracle, strategy, end, result: None, open, has_closed: false })
    }

    pub fn hypothesis(&self) -> &Dfta {
        self.result.as_ref().unwrap_or(self.oracle.table.hypothesis())
    }

    pub fn is_closed(&self) -> bool {
        self.open.is_empty()
    }

    /// CLOSURE: moves the open rows to RED. That may open others.
    pub async fn closure(&mut self) -> Result<Pass, LearnError> {
        let TableOracle { table, trace, .. } = &mut self.oracle;
        self.open.sort_by(|&a, &b| table.forest.compare(table.tree(a), table.tree(b)));
        for &row in &self.open {
            if let Some(state) = self.strategy.promote(table, row)? {
                let procedure = if table.promotions() == 1 { "INIT" } else { "CLOSURE" };
                trace.say(|| format!("{procedure}: {} moves to RED as q{}", table.name(row), state.0));
            }
        }
        self.open = self.strategy.update(&mut self.oracle).await?;
        if !self.is_closed() {
            return Ok(Pass::Repair);
        }
        self.oracle.trace.say(|| self.oracle.table.show());
        Ok(if std::mem::replace(&mut self.has_closed, true) { Pass::Round } else { Pass::Repair })
    }

    /// NEXTDIST: finds what the hypothesis gets wrong, and makes the table show it.
    pub async fn next_dist(&mut self) -> Result<Pass, LearnError> {
        let first = self.hypothesis().state_count() == 0;
        let Some(refutations) = self.strategy.refutations(&mut self.oracle).await? else {
            self.oracle.trace.say(|| "NEXTDIST: no counterexample is left".to_owned());
            self.result =
                matches!(self.strategy, Strategy::Guessing(_)).then(|| self.hypothesis().minimise());
            return Ok(Pass::Last(self.end));
        };
        refutations.into_iter().try_for_each(|refutation| self.make_od(refutation))?;
        self.open = self.strategy.update(&mut self.oracle).await?;
        self.oracle.trace.say(|| self.oracle.table.show());
        Ok(if first || self.is_closed() { Pass::Repair } else { Pass::Round })
    }

    /// MAKEOD: records the two cells that make a row and its destination obviously different.
    fn make_od(&mut self, refutation: Refutation) -> Result<(), LearnError> {
        let Refutation { row, column, value } = refutation;
        let TableOracle { table, trace, .. } = &mut self.oracle;
        let destination = table.destination(row);
        table.record((row, column), value)?;
        if let Some(destination) = destination {
            table.record((table.red_row(destination), column), !value)?;
        }
        trace.say(|| {
            let context = table.names().context(table.context(column));
            let destination =
                destination.map_or("the dead state".to_owned(), |state| format!("q{}", state.0));
            format!("MAKEOD: e{} = {context} tells {} from {destination}", column.0, table.name(row))
        });
        self.strategy.refute(table, refutation);
        Ok(())
    }
}
