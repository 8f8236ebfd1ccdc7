//! The next move for one row: take a destination, ask a cell, or declare the row open.

mod belief;
mod losses;
mod questions;

use arboracle_automata::State;

pub use self::belief::Belief;
use self::belief::Candidate;
pub use self::losses::Losses;
use self::questions::{Favourite, Questions};
use super::experience::Experience;
use super::tuning::{BALANCE_WEIGHT, EXCEPTIONS, FIRST_VERDICTS, MOST_OLD_ODDS, PROOF_WORTH};
use crate::learners::genmulti::counterexamples::verified::VerifiedRegion;
use crate::learners::genmulti::table::{Cell, Column, Table};

pub enum Choice {
    /// A destination, with the chance that it is wrong.
    Destination(Option<State>, f64),
    Ask(Vec<Cell>),
    /// A new state, with the chance that it is not new. That is 0 only if cells prove it.
    Open(f64),
}

pub struct RowDecision<'a> {
    pub table: &'a mut Table,
    pub verified: Option<&'a VerifiedRegion>,
    pub experience: &'a mut Experience,
    pub belief: &'a mut Belief,
    pub losses: Losses,
    /// Whether the row may become a state before cells tell it from every other.
    pub may_guess: bool,
}

impl RowDecision<'_> {
    /// Makes moves until one needs more than the answers that counterexamples imply.
    pub fn choose(mut self) -> Choice {
        loop {
            match self.next_move() {
                None => {}
                Some(Choice::Ask(cells)) => {
                    let Some(value) = self.implied(cells[0]) else { return Choice::Ask(cells) };
                    self.table.fill(cells[0], value);
                }
                Some(_) if self.belief.is_stale(self.table) => {
                    *self.belief = Belief::new(self.table, self.experience, self.belief.row)
                }
                Some(choice) => return choice,
            }
        }
    }

    /// The next move, or `None` if it has filled cells for free instead.
    fn next_move(&mut self) -> Option<Choice> {
        let (row, places) = (self.belief.row, self.belief.places.len());
        self.belief.places.retain(|place| self.table.cell((row, *place)) != Some(false));
        // The member that showed the row is wrong for another reason, which a search will find.
        if self.belief.places.len() < places && !self.table.is_live(row) {
            return Some(Choice::Destination(None, 1.0));
        }
        self.belief.update(self.table, self.verified, self.experience);
        let (summary, must_prove) = (self.belief.summary(), self.must_prove());
        let (favourite, chance) = self.favourite(&summary, must_prove);
        let rivals: Vec<State> = match (favourite, self.verified) {
            (Favourite::Old(state), Some(_)) => vec![state],
            (Favourite::New, Some(_)) => {
                summary.iter().chain(&self.belief.candidates).map(|rival| rival.state).collect()
            }
            _ => Vec::new(),
        };
        if rivals.into_iter().any(|state| self.fill_for_free(state)) {
            return None;
        }
        let (losses, is_sorting) =
            (self.losses, must_prove && favourite == Favourite::New && self.table.is_live(row));
        let mut questions = self.questions(&summary);
        let cells = if is_sorting {
            questions.for_proof()
        } else {
            questions.worth_asking(favourite, chance, losses)
        };
        Some(match favourite {
            _ if !cells.is_empty() => Choice::Ask(cells),
            Favourite::Dead => Choice::Destination(None, 1.0 - chance),
            Favourite::Old(state) => Choice::Destination(Some(state), 1.0 - chance),
            Favourite::New => self.open(&summary, must_prove),
        })
    }

    /// Whether a new state would have to be proved. Only a state that a member has shown may be guessed, or guesses
    /// could breed on each other without end.
    fn must_prove(&self) -> bool {
        let old_odds = ((1.0 - self.belief.guess.new) / self.belief.guess.new).clamp(1.0, MOST_OLD_ODDS);
        !self.may_guess
            || self.belief.places.is_empty()
            || self.proof_cost() < self.losses.twin * PROOF_WORTH * old_odds
    }

    /// A proof takes a query for each state that is left, if each context accepts few states. But if many states accept
    /// and many reject, then small contexts divide them evenly, and a proof is short.
    fn proof_cost(&self) -> f64 {
        let [rejecting, accepting] = self.table.verdict_counts();
        let balance =
            rejecting.min(accepting).saturating_sub(EXCEPTIONS) as f64 / (rejecting + accepting + 1) as f64;
        self.table.candidates(self.belief.row).count_ones(..) as f64 * libm::exp(-BALANCE_WEIGHT * balance)
    }

    /// The best move without another question, and the chance that it is right.
    fn favourite(&self, summary: &[Candidate], must_prove: bool) -> (Favourite, f64) {
        let Belief { dead, new, is_live, .. } = *self.belief;
        // A state that the hypothesis objects to is no better a guess than a new one, which can be merged later.
        let objected: f64 =
            summary.iter().filter(|other| other.objections > 0).map(|other| other.chance).sum();
        // Trying a state is free below a smallest counterexample, unless that is too large to be ordered. Without one, it
        // is still cheaper than a proof.
        let is_trial_cheap =
            self.verified.map_or(must_prove, |region| region.size(&self.table.forest) < u64::MAX);
        let (other, chance, to_beat) = match is_live {
            false => (Favourite::Dead, dead, dead),
            true if is_trial_cheap => (Favourite::New, new, 0.0),
            true => (Favourite::New, new, new + objected),
        };
        match summary.iter().find(|candidate| candidate.objections == 0) {
            Some(best) if best.chance >= to_beat => (Favourite::Old(best.state), best.chance),
            _ => (other, chance),
        }
    }

    fn questions<'s>(&'s mut self, summary: &'s [Candidate]) -> Questions<'s> {
        Questions {
            table: self.table,
            verified: self.verified,
            experience: self.experience,
            belief: self.belief,
            summary,
        }
    }

    /// An unknown cell, if counterexamples imply it.
    fn implied(&self, cell: Cell) -> Option<bool> {
        self.verified.filter(|_| self.table.cell(cell).is_none())?.answer(self.table, self.table.query(cell))
    }

    /// Fills in the row's implied cells at a state's discriminators, up to the first that rules the state out.
    fn fill_for_free(&mut self, state: State) -> bool {
        let (row, mut filled) = (self.belief.row, false);
        for column in self.experience.discriminators.of(state) {
            let Some(value) = self.implied((row, column)) else { continue };
            self.table.fill((row, column), value);
            filled = true;
            if self.table.red_cell(state, column) != Some(value) {
                break;
            }
        }
        filled
    }

    /// What a row still needs to become a state: a 1, the verdict on its own tree if that is in doubt, and perhaps a proof.
    fn open(&mut self, summary: &[Candidate], must_prove: bool) -> Choice {
        let row = self.belief.row;
        if let Some(&place) = self.belief.places.first().filter(|_| !self.table.is_live(row)) {
            return Choice::Ask(vec![(row, place)]);
        }
        let (hole, states) = ((row, Column::HOLE), self.table.state_count());
        let accepting = (self.table.verdict_counts()[1] as f64 + 0.5) / (states as f64 + 1.0);
        let is_in_doubt = states < FIRST_VERDICTS || accepting * self.losses.error > 1.0;
        if self.table.cell(hole).is_none() && (is_in_doubt || self.implied(hole).is_some()) {
            return Choice::Ask(vec![hole]);
        }
        let left = self.table.candidates(row);
        if !must_prove && !left.is_clear() {
            return Choice::Open(self.belief.old().max(f64::MIN_POSITIVE));
        }
        for (column, _) in self.table.blue_cells(row).to_vec() {
            self.experience.forecast.cover(self.table, self.verified, column, left.ones().map(State::at));
        }
        let likeliest_first =
            summary.iter().map(|candidate| candidate.state).chain(left.ones().map(State::at));
        let states: Vec<State> = likeliest_first.filter(|&state| self.table.fits(row, state)).collect();
        let Some(&first) = states.first() else { return Choice::Open(0.0) };
        let cells = self.questions(summary).objections(states);
        if cells.is_empty() { Choice::Destination(Some(first), 1.0) } else { Choice::Ask(cells) }
    }
}
