//! The procedures of the main loop when membership queries fill a table.

use arboracle_automata::{Dfta, Sample, State, Tree};

use super::filling::Filling;
use super::finder::Finder;
use super::full::Full;
use super::guessing::Guessing;
use super::inquirer::Inquirer;
use super::methods::{self, Method};
use super::negative::NegativeSearch;
use super::positive::PositiveSearch;
use super::table::{Cell, Column, Row};
use super::{Pass, Settings, halving};
use crate::{LearnError, Oracle, Progress, tuples};

pub struct Querying<'o, O> {
    inquirer: Inquirer<'o, O>,
    filling: Filling,
    finder: Finder,
    /// How a counterexample is used, if not by halving.
    method: Option<Method>,
    /// The BLUE rows that are obviously different from all of RED.
    open: Vec<Row>,
}

impl<'o, O: Oracle> Querying<'o, O> {
    /// INIT.
    pub async fn init(oracle: &'o O, settings: &Settings, sample: &Sample) -> Result<Self, LearnError> {
        let mut inquirer = Inquirer::new(oracle, settings.trace.clone());
        let (mut members, mut rejected) = (Vec::new(), Vec::new());
        for &(tree, member) in &sample.examples {
            let tree = inquirer.table.forest.import(&sample.forest, tree);
            inquirer.examples.keep(tree.into(), member);
            if member { &mut members } else { &mut rejected }.push(tree);
        }
        let mut finder = Finder { eq: settings.sources.eq, positive: None, negative: None };
        if !finder.eq && !members.is_empty() {
            finder.positive = Some(PositiveSearch::new(&mut inquirer.table, &members));
        }
        // Beside a positive sample, a negative one serves only as examples where a total table is out of reach.
        if !finder.eq && !rejected.is_empty() && tuples::check_rows(oracle.alphabet(), 0).is_ok() {
            finder.negative = Some(NegativeSearch::new(&mut inquirer, &rejected).await?);
        }
        let mut filling = if finder.eq && settings.full_table.is_none() {
            Filling::Guessing(Box::new(Guessing::new(oracle.alphabet(), oracle.eq_cost())))
        } else {
            Filling::Full(Full::new(
                &mut inquirer.table,
                finder.negative.is_some() || settings.needs_total_table(),
            ))
        };
        let open = filling.update(&mut inquirer).await?;
        Ok(Self { inquirer, filling, finder, method: settings.full_table, open })
    }

    pub fn hypothesis(&self) -> &Dfta {
        self.inquirer.table.hypothesis()
    }

    pub fn is_closed(&self) -> bool {
        self.open.is_empty()
    }

    /// CLOSURE: moves open rows to RED until there is none.
    pub async fn closure(&mut self) -> Result<Pass, LearnError> {
        let first = self.hypothesis().state_count() == 0;
        while !self.is_closed() {
            self.inquirer.fill(self.open.iter().map(|&row| (row, Column::HOLE)).collect()).await?;
            let Inquirer { table, trace, .. } = &mut self.inquirer;
            self.open.sort_by(|&a, &b| table.forest.compare(table.tree(a), table.tree(b)));
            for &row in &self.open {
                // An earlier one may have been this row's own state.
                if table.candidates(row).is_clear() {
                    let state = self.filling.promote(table, row)?;
                    let procedure = if state == State(0) { "INIT" } else { "CLOSURE" };
                    trace.say(|| format!("{procedure}: {} moves to RED as q{}", table.name(row), state.0));
                }
            }
            self.open = self.filling.update(&mut self.inquirer).await?;
        }
        self.inquirer.trace.say(|| self.inquirer.table.show());
        Ok(if first { Pass::Repair } else { Pass::Round })
    }

    /// NEXTDIST: finds what the hypothesis gets wrong, and makes the table show it.
    pub async fn next_dist(&mut self) -> Result<Pass, LearnError> {
        let first = self.hypothesis().state_count() == 0;
        if !self.distinguish().await? {
            self.inquirer.trace.say(|| "NEXTDIST: no counterexample is left".to_owned());
            return Ok(Pass::Last(if self.finder.eq { Progress::Equivalent } else { Progress::Unverified }));
        }
        self.open = self.filling.update(&mut self.inquirer).await?;
        self.inquirer.trace.say(|| self.inquirer.table.show());
        Ok(if first || self.is_closed() { Pass::Repair } else { Pass::Round })
    }

    /// Adds to the table something that the hypothesis does not reflect, and says whether there was any such thing.
    async fn distinguish(&mut self) -> Result<bool, LearnError> {
        if self.method == Some(Method::Subtrees) && methods::mend_inconsistency(&mut self.inquirer)? {
            return Ok(true);
        }
        let found = self.finder.find_next(&mut self.inquirer, &mut self.filling).await?;
        if found.is_empty() {
            let Some(negative) = &mut self.finder.negative else { return Ok(false) };
            return negative.probe(&mut self.inquirer).await;
        }
        for (cell, value) in self.minimize(&found).await? {
            self.make_od(cell, value)?;
        }
        Ok(true)
    }

    /// MINIMIZE: the cells that counterexamples show to differ from those of their rows' targets.
    async fn minimize(&mut self, found: &[(Tree, bool)]) -> Result<Vec<(Cell, bool)>, LearnError> {
        if let (Some(method), Filling::Full(full), &[(tree, member)]) =
            (self.method, &mut self.filling, found)
        {
            let cell = method.apply(&mut self.inquirer, full, tree, member).await?;
            return Ok(Vec::from_iter(cell.map(|cell| (cell, member))));
        }
        halving::search(&mut self.inquirer, found).await
    }

    /// MAKEOD: a cell has `value` and the same cell of its row's target does not, so the two are obviously different.
    fn make_od(&mut self, (row, column): Cell, value: bool) -> Result<(), LearnError> {
        let Inquirer { table, trace, .. } = &mut self.inquirer;
        let target = table.target(row);
        table.record((row, column), value)?;
        if let Some(target) = target {
            table.record((table.red_row(target), column), !value)?;
        }
        trace.say(|| {
            let context = table.names().context(table.context(column));
            let target = target.map_or("the dead state".to_owned(), |state| format!("q{}", state.0));
            format!("MAKEOD: e{} = {context} tells {} from {target}", column.0, table.name(row))
        });
        self.filling.refute(table, (row, column));
        Ok(())
    }
}
