//! The chances of each destination of one row, given its prior, its places and its cells.

use arboracle_automata::State;
use smallvec::SmallVec;

use crate::learners::genmulti::counterexamples::verified::VerifiedRegion;
use crate::learners::genmulti::guessing::experience::{Experience, Guess, Outcome};
use crate::learners::genmulti::guessing::tuning::{
    KNOWN_SUPPORT, LEAST_REST, LISTED, LONG_RUN, MISPREDICTION, MOST_HOLDERS, MOST_OBJECTIONS, OVERRULED,
    STAND_INS,
};
use crate::learners::genmulti::table::{Column, Row, Table};
use crate::oracle::testing::Atlas;

/// After each [`update`](Self::update), `dead`, `new` and the candidates' chances sum to 1.
pub struct Belief {
    pub row: Row,
    pub guess: Guess,
    /// Whether a cell or a member says that the row is live.
    pub is_live: bool,
    /// The columns in which members have shown the row.
    pub places: SmallVec<[Column; 2]>,
    pub dead: f64,
    /// The chance of a state that RED lacks.
    pub new: f64,
    /// In the order of their states.
    pub candidates: Vec<Candidate>,
    /// The turns in which the row has asked for RED cells.
    pub red_turns: u32,
    /// The columns that the chances reflect.
    seen: Vec<Column>,
    /// The promotions before the belief was formed.
    promotions: usize,
}

#[derive(Clone, Copy)]
pub struct Candidate {
    pub state: State,
    pub chance: f64,
    /// In how many of the row's cells and places the hypothesis predicts otherwise for this state.
    pub objections: u8,
}

impl Belief {
    pub fn new(table: &Table, experience: &mut Experience, row: Row) -> Self {
        let (guess, sighting) = (experience.guess(table, row), experience.sightings.get(row));
        let mut places = sighting.map(|sighting| sighting.places.clone()).unwrap_or_default();
        places.retain(|place| table.cell((row, *place)) != Some(false));
        let dead = match sighting.filter(|_| !places.is_empty()) {
            _ if table.is_live(row) => 0.0,
            Some(sighting) => (sighting.dead_odds / (1.0 + sighting.dead_odds)).min(0.5),
            None => guess.dead,
        };
        let mut possible = table.candidates(row);
        // In a long run of new states, weighing every old one for each would take quadratic time.
        if experience.new_in_a_row > LONG_RUN {
            let held = places.iter().filter_map(|&place| holders(table, &experience.atlas, place)).flatten();
            let named = guess.named.iter().map(|(state, _)| state);
            possible.intersect_with(&named.chain(held).map(|state| state.index()).collect());
        }
        let candidate = |state| Candidate { state: State::at(state), chance: guess.each, objections: 0 };
        let mut candidates = Vec::with_capacity(possible.count_ones(..));
        candidates.extend(possible.ones().map(candidate));
        for &(state, chance) in &guess.named {
            if let Some(found) = position(&candidates, state) {
                candidates[found].chance += chance;
            }
        }
        let is_live = table.is_live(row) || !places.is_empty();
        let (new, seen) = (guess.new, Vec::new());
        let mut belief = Self {
            row,
            guess,
            is_live,
            places,
            dead,
            new,
            candidates,
            red_turns: 0,
            seen,
            promotions: table.promotions(),
        };
        // Places tell where a live row leads, and nothing about whether it is live.
        let mut live = 1.0 - dead;
        if !belief.places.is_empty() {
            belief.places.clone().into_iter().for_each(|place| belief.weigh_place(table, experience, place));
            live /= belief.new + belief.old();
        }
        belief.scale_live(live);
        belief
    }

    /// Whether the row may lead to a state that has moved to RED since the belief was formed.
    pub fn is_stale(&self, table: &Table) -> bool {
        self.promotions < table.promotions()
            && table.candidates(self.row).ones().any(|state| table.birth(State::at(state)) >= self.promotions)
    }

    fn weigh_place(&mut self, table: &Table, Experience { atlas, evidence, .. }: &Experience, place: Column) {
        let context = table.context(place);
        let Some(holders) = holders(table, atlas, place) else { return };
        let mut supports = vec![evidence.unsupported(); self.candidates.len()];
        let holders = holders.iter().copied().filter(|&state| table.is_active(state));
        for (state, support) in evidence.support(table, atlas, holders, context) {
            if let Some(found) = position(&self.candidates, state) {
                supports[found] = support;
            }
        }
        for (candidate, support) in self.candidates.iter_mut().zip(supports) {
            let is_known = table.red_cell(candidate.state, place) == Some(true);
            let support = if is_known { support.max(KNOWN_SUPPORT) } else { support };
            candidate.chance *= support;
            candidate.objections += u8::from(support < 1.0);
        }
        self.seen.push(place);
    }

    /// Takes in the cells that were filled since the last update.
    pub fn update(
        &mut self,
        table: &mut Table,
        verified: Option<&VerifiedRegion>,
        experience: &mut Experience,
    ) {
        let (forecast, mut fresh) = (&mut experience.forecast, table.blue_cells(self.row).to_vec());
        fresh.retain(|(column, _)| !self.seen.contains(column));
        // A 1 usually rules out more than a 0, and leaves less to predict.
        fresh.sort_by_key(|&(_, value)| !value);
        for (column, value) in fresh {
            self.seen.push(column);
            let share = forecast.share(table, verified, column);
            self.new *= if value { share } else { 1.0 - share };
            let mut reader = forecast.read(table, verified, column);
            self.candidates.retain_mut(|candidate| {
                let cell = reader.cell(candidate.state);
                if cell.is_known {
                    return cell.value == value;
                }
                if cell.value != value {
                    candidate.chance *= MISPREDICTION;
                    candidate.objections += 1;
                }
                candidate.objections <= MOST_OBJECTIONS
            });
        }
        for &place in &self.places {
            let Some(value) = table.cell((self.row, place)) else { continue };
            if verified.is_some() {
                forecast.cover(
                    table,
                    verified,
                    place,
                    self.candidates.iter().map(|candidate| candidate.state),
                );
            }
            self.candidates.retain(|candidate| table.red_cell(candidate.state, place) != Some(!value));
        }
        if self.red_turns > 0 {
            self.review_objections(table, experience);
        }
        if table.is_live(self.row) {
            (self.is_live, self.dead) = (true, 0.0);
        }
        self.new = self.new.max(f64::MIN_POSITIVE);
        let total = self.dead + self.new + self.old();
        self.dead /= total;
        self.scale_live(1.0 / total);
    }

    /// Takes in RED cells that have borne an objection out, or overruled it.
    fn review_objections(&mut self, table: &Table, Experience { forecast, .. }: &Experience) {
        let places = &self.places;
        let cells =
            || table.blue_cells(self.row).iter().copied().chain(places.iter().map(|&place| (place, true)));
        self.candidates.retain_mut(|Candidate { state, chance, objections }| {
            let objects = |(column, value): (Column, bool)| {
                let is_predicted =
                    places.contains(&column) || forecast.predicted(*state, column) == Some(!value);
                is_predicted && table.red_cell(*state, column).is_none()
            };
            if *objections > 0 && !cells().any(objects) {
                *chance *= libm::pow(OVERRULED, std::mem::take(objections).into());
            }
            !cells().any(|(column, value)| table.red_cell(*state, column) == Some(!value))
        });
    }

    /// The chance of all candidates together.
    pub fn old(&self) -> f64 {
        self.candidates.iter().map(|candidate| candidate.chance).sum()
    }

    fn scale_live(&mut self, factor: f64) {
        self.new *= factor;
        self.candidates.iter_mut().for_each(|candidate| candidate.chance *= factor);
    }

    /// The likeliest candidates in order, then stand-ins that share the chance of the rest.
    pub fn summary(&self) -> Vec<Candidate> {
        let mut listed: Vec<Candidate> = Vec::with_capacity(LISTED + STAND_INS + 1);
        // Of equal ones, the newest state comes first.
        for &candidate in self.candidates.iter().rev() {
            if listed.len() < LISTED || candidate.chance > listed[LISTED - 1].chance {
                listed.insert(listed.partition_point(|other| other.chance >= candidate.chance), candidate);
                listed.truncate(LISTED);
            }
        }
        let Some(&least) = listed.get(LISTED - 1) else { return listed };
        let others =
            self.candidates.iter().filter(|other| (other.chance, other.state) < (least.chance, least.state));
        let rest: f64 = others.clone().map(|other| other.chance).sum();
        if self.candidates.len() <= LISTED + STAND_INS {
            listed.extend(others);
        } else if rest > LEAST_REST {
            // One stand-in for each equal stretch of the running sum.
            let (share, mut sum) = (rest / STAND_INS as f64, 0.0);
            for other in others {
                sum += other.chance;
                if sum >= share / 2.0 {
                    sum -= share;
                    listed.push(Candidate { chance: share, ..*other });
                }
            }
        }
        listed
    }

    /// What the learner is to remember if the row gets a destination with this chance to be wrong.
    pub fn outcome(&self, doubt: f64) -> Outcome<'_> {
        Outcome {
            guess: &self.guess,
            place: self.places.first().copied(),
            is_live: self.is_live,
            doubt,
            new: self.new,
        }
    }
}

/// The states that have stood in the slot of a place's hole, unless they are too many to say anything.
fn holders<'a>(table: &Table, atlas: &'a Atlas, place: Column) -> Option<&'a [State]> {
    let (frame, _) = table.forest.innermost(table.context(place))?;
    Some(atlas.slot_states(frame.symbol, frame.hole)).filter(|holders| holders.len() <= MOST_HOLDERS)
}

fn position(candidates: &[Candidate], state: State) -> Option<usize> {
    candidates.binary_search_by_key(&state, |candidate| candidate.state).ok()
}
