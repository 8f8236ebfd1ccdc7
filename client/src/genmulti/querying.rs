//! The procedures of the main loop when membership queries fill a table.

use arboracle_automata::{Alphabet, Dfta, Query, Sample, State, Tree};

use super::frontier::Frontier;
use super::full::Full;
use super::guessing::Guessing;
use super::inquirer::Inquirer;
use super::methods::{self, Method};
use super::negative::NegativeSearch;
use super::positive::PositiveSearch;
use super::run::Run;
use super::table::{Cell, Column, Row};
use super::{Pass, Settings, halving};
use crate::{LearnError, Oracle, Progress, Trace, tuples};

pub struct Querying<'o, O> {
    inquirer: Inquirer<'o, O>,
    filling: Filling,
    /// How a counterexample is used, if not by halving.
    method: Option<Method>,
    eq: bool,
    positive: Option<PositiveSearch>,
    negative: Option<NegativeSearch>,
    /// The BLUE rows that are obviously different from all of RED.
    open: Vec<Row>,
    trace: Trace,
}

/// Which cells get asked.
enum Filling {
    Full(Full),
    Guessing(Box<Guessing>),
}

impl<'o, O: Oracle> Querying<'o, O> {
    /// Refuses, before any query, an alphabet whose table would certainly need too many rows.
    pub fn check_size(alphabet: &Alphabet, settings: &Settings) -> Result<(), LearnError> {
        if settings.needs_total_table() { tuples::check_rows(alphabet, 0) } else { Ok(()) }
    }

    /// INIT.
    pub async fn init(oracle: &'o O, settings: &Settings, sample: &Sample) -> Result<Self, LearnError> {
        let mut inquirer = Inquirer::new(oracle);
        let (mut members, mut rejected) = (Vec::new(), Vec::new());
        for &(tree, member) in &sample.examples {
            let tree = inquirer.table.forest.import(&sample.forest, tree);
            inquirer.examples.keep(tree.into(), member);
            if member { &mut members } else { &mut rejected }.push(tree);
        }
        let eq = settings.sources.eq;
        let (mut positive, mut negative) = (None, None);
        let filling = if eq && settings.full_table.is_none() {
            Filling::Guessing(Box::new(Guessing::new(oracle.alphabet(), oracle.eq_cost())))
        } else {
            // Beside a positive sample, a negative one serves only as examples where a total table is out of reach.
            let separative = !rejected.is_empty() && tuples::check_rows(oracle.alphabet(), 0).is_ok();
            let mut full = Full::new(separative || settings.needs_total_table());
            if separative && !eq {
                let search = NegativeSearch::new(&mut inquirer, &rejected).await?;
                // The consistency check of method (a) compares whole rows.
                if settings.full_table != Some(Method::Subtrees) {
                    full.set_screen(&inquirer.table, search.screen.clone());
                }
                negative = Some(search);
            }
            positive =
                (!eq && !members.is_empty()).then(|| PositiveSearch::new(&mut inquirer.table, &members));
            full.extend(&mut inquirer.table, None)?;
            Filling::Full(full)
        };
        let (method, trace) = (settings.full_table, settings.trace.clone());
        let mut querying =
            Self { inquirer, filling, method, eq, positive, negative, open: Vec::new(), trace };
        querying.update().await?;
        Ok(querying)
    }

    pub fn hypothesis(&self) -> &Dfta {
        self.inquirer.table.hypothesis()
    }

    pub fn is_closed(&self) -> bool {
        self.open.is_empty()
    }

    /// CLOSURE: promotes open rows until there is none.
    pub async fn closure(&mut self) -> Result<Pass, LearnError> {
        // In the report, the first state belongs to INIT.
        let first = self.hypothesis().state_count() == 0;
        while !self.is_closed() {
            let mut open = std::mem::take(&mut self.open);
            self.inquirer.fill(open.iter().map(|&row| (row, Column::HOLE)).collect()).await?;
            let table = &self.inquirer.table;
            open.sort_by(|&a, &b| table.forest.compare(table.tree(a), table.tree(b)));
            for row in open {
                if self.inquirer.table.candidates(row).is_clear() {
                    let state = self.promote(row)?;
                    let procedure = if state == State(0) { "INIT" } else { "CLOSURE" };
                    self.trace
                        .say(|| format!("{procedure}: {} moves to RED as q{}", self.name(row), state.0));
                } else if let Filling::Guessing(guessing) = &mut self.filling {
                    guessing.reopen(row);
                }
            }
            self.update().await?;
        }
        self.trace.say(|| self.inquirer.table.show());
        Ok(if first { Pass::Repair } else { Pass::Round })
    }

    /// NEXTDIST: finds a counterexample, and makes the table show what it reveals.
    pub async fn next_dist(&mut self) -> Result<Pass, LearnError> {
        if self.add_missing_column().await? {
            self.update().await?;
            self.trace.say(|| self.inquirer.table.show());
            return Ok(Pass::Round);
        }
        if let Filling::Guessing(guessing) = &mut self.filling
            && self.inquirer.examples.prevent(&mut self.inquirer.table).is_none()
            && guessing.test(&mut self.inquirer).await?
        {
            self.trace.say(|| "NEXTDIST: further cells refute the targets of some rows".to_owned());
            self.update().await?;
            return Ok(Pass::Round);
        }
        let Some((counterexample, member)) = self.find_next().await? else {
            self.trace.say(|| "NEXTDIST: no counterexample is left".to_owned());
            return Ok(Pass::Last(if self.eq { Progress::Equivalent } else { Progress::Unverified }));
        };
        let states = self.hypothesis().rule_count();
        let dead = Run::current(&self.inquirer.table).state(counterexample).is_none();
        let asked = self.inquirer.asked;
        match self.method {
            None => {
                let cell = halving::search(&mut self.inquirer, counterexample, member).await?;
                if let Filling::Guessing(guessing) = &mut self.filling {
                    guessing.note_search(self.inquirer.asked - asked);
                }
                self.make_od(cell, member).await?;
            }
            Some(Method::Subtrees) if !dead => self.join_subtrees(counterexample).await?,
            Some(Method::Contexts) if !dead => self.join_contexts(counterexample, false).await?,
            Some(Method::OuterContexts) if !dead => self.join_contexts(counterexample, true).await?,
            Some(_) => {
                let cell = methods::minimize(&mut self.inquirer, counterexample, member).await?;
                self.make_od(cell, member).await?;
            }
        }
        self.trace.say(|| self.inquirer.table.show());
        Ok(if self.is_closed() && self.hypothesis().rule_count() > states || states == 0 {
            Pass::Repair
        } else {
            Pass::Round
        })
    }

    /// FINDNEXT, up to the counterexample: a kept one, one that the positive sample leads to, or the teacher's.
    async fn find_next(&mut self) -> Result<Option<(Tree, bool)>, LearnError> {
        let inquirer = &mut self.inquirer;
        let mut kept = inquirer.examples.prevent(&mut inquirer.table);
        if let (None, Some(positive)) = (kept, &mut self.positive)
            && positive.search(inquirer).await?
        {
            kept = inquirer.examples.prevent(&mut inquirer.table);
        }
        let (found, source) = match kept {
            Some((Query { context, tree }, member)) => {
                (Some((inquirer.table.forest.plug(context, tree), member)), "the known tree")
            }
            None if self.eq => (inquirer.equivalent().await?, "the teacher's counterexample"),
            None => return Ok(None),
        };
        let Some((tree, member)) = found else { return Ok(None) };
        if let (None, Filling::Guessing(_), true) = (kept, &self.filling, inquirer.oracle.gives_smallest()) {
            Frontier::advance(&mut inquirer.frontier, &inquirer.table, tree, member);
        }
        let verdict = if member { "rejects" } else { "accepts" };
        self.trace.say(|| {
            format!(
                "NEXTDIST: the hypothesis wrongly {verdict} {source} {}",
                inquirer.table.names().tree(tree)
            )
        });
        Ok(found)
    }

    /// MAKEOD: a cell has `value` and the same cell of its row's target does not, which makes the two obviously different.
    async fn make_od(&mut self, (row, column): Cell, value: bool) -> Result<(), LearnError> {
        let table = &mut self.inquirer.table;
        let target = table.target(row);
        table.record((row, column), value)?;
        if let Some(target) = target {
            table.record((table.red_row(target), column), !value)?;
        }
        self.trace.say(|| {
            let context = self.inquirer.table.names().context(self.inquirer.table.context(column));
            let target = target.map_or("the dead state".to_owned(), |state| format!("q{}", state.0));
            format!("MAKEOD: e{} = {context} tells {} from {target}", column.0, self.name(row))
        });
        match &mut self.filling {
            Filling::Full(_) => self.inquirer.table.set_target(row, None),
            Filling::Guessing(guessing) => guessing.refute(&mut self.inquirer, (row, column)),
        }
        self.update().await
    }

    /// UPDATE: fills cells until each row has a target or is open.
    async fn update(&mut self) -> Result<(), LearnError> {
        self.open = match &mut self.filling {
            Filling::Full(full) => full.update(&mut self.inquirer).await?,
            Filling::Guessing(guessing) => guessing.update(&mut self.inquirer).await?,
        };
        Ok(())
    }

    fn promote(&mut self, row: Row) -> Result<State, LearnError> {
        let table = &mut self.inquirer.table;
        Ok(match &mut self.filling {
            Filling::Guessing(guessing) => guessing.promote(table, row),
            Filling::Full(full) => {
                let state = table.promote(row);
                full.extend(table, Some(state))?;
                state
            }
        })
    }

    /// Adds a column that the consistency check or the negative sample's probe finds, and says whether one did.
    async fn add_missing_column(&mut self) -> Result<bool, LearnError> {
        if self.method == Some(Method::Subtrees)
            && let Some(context) = methods::inconsistency(&mut self.inquirer.table)
        {
            let known = self.inquirer.table.columns().len();
            let column = self.inquirer.table.add_column(context);
            if column.index() < known {
                return Err(LearnError::BOTH_WAYS);
            }
            self.trace.say(|| format!("NEXTDIST: the table is inconsistent, which e{} mends", column.0));
            return Ok(true);
        }
        let Some(negative) = self.negative.take() else { return Ok(false) };
        let found = negative.probe(&mut self.inquirer).await?;
        self.trace.say(|| {
            format!("NEXTDIST: the probe finds {} live state that looks dead", if found { "a" } else { "no" })
        });
        Ok(found)
    }

    /// Method (a).
    async fn join_subtrees(&mut self, counterexample: Tree) -> Result<(), LearnError> {
        let states = self.hypothesis().state_count();
        for tree in self.inquirer.table.forest.subtrees([counterexample]) {
            let row = self.inquirer.table.row_of(tree).expect("children join RED before their parents");
            if !self.inquirer.table.is_red(row) {
                let columns = self.inquirer.table.columns();
                self.inquirer.fill(columns.map(|column| (row, column)).collect()).await?;
                let state = self.promote(row)?;
                self.trace.say(|| format!("MAKEOD: {} joins RED as q{}", self.name(row), state.0));
            }
        }
        match &mut self.filling {
            Filling::Full(full) if self.inquirer.table.hypothesis().state_count() > states => {
                full.note_joined()
            }
            _ => return Err(LearnError::FALSE_COUNTEREXAMPLE),
        }
        self.update().await
    }

    /// Methods (b1) and (b2). While no row splits, RED trees replace BLUE subtrees and bring further contexts.
    async fn join_contexts(&mut self, mut counterexample: Tree, outer_only: bool) -> Result<(), LearnError> {
        while self.is_closed() {
            let table = &mut self.inquirer.table;
            let blue = *methods::blue_splits(table, counterexample)?
                .first()
                .ok_or(LearnError::FALSE_COUNTEREXAMPLE)?;
            let replaced = methods::with_red(table, blue).ok_or(LearnError::FALSE_COUNTEREXAMPLE)?;
            for context in methods::contexts(&mut table.forest, counterexample, outer_only.then_some(blue))? {
                table.add_column(context);
            }
            self.trace
                .say(|| format!("MAKEOD: contexts of {} become columns", table.names().tree(counterexample)));
            counterexample = table.forest.plug(replaced.context, replaced.tree);
            self.update().await?;
        }
        Ok(())
    }

    fn name(&self, row: Row) -> String {
        self.inquirer.table.names().tree(self.inquirer.table.tree(row))
    }
}
