//! The ledger of an embedded teacher, which lasts as long as its process.

use arboracle_proto::v1::SampleKind;
use hashbrown::HashMap;
use parking_lot::Mutex;

use super::run::{Charge, Lookup, NewRun, PageEnd, RequestHash, Run, RunState};

#[derive(Default)]
pub(crate) struct Memory {
    runs: Mutex<HashMap<i64, Account>>,
}

#[derive(Default)]
struct Account {
    owner: i64,
    target: i64,
    state: RunState,
    answers: HashMap<RequestHash, Box<[u8]>>,
    page_ends: HashMap<SampleKind, u64>,
}

impl Memory {
    pub fn insert_run(&self, run: &NewRun) {
        let account = Account { owner: run.owner, target: run.target, ..Account::default() };
        self.runs.lock().entry(run.id).or_insert(account);
    }

    pub fn run(&self, id: i64) -> Option<Run> {
        self.runs.lock().get(&id).map(|account| Run::new(id, account.owner, account.target, 0))
    }

    pub fn look_up(&self, run: i64, request: RequestHash) -> Lookup {
        let account = &self.runs.lock()[&run];
        let answer = account.answers.get(&request).map(|bytes| bytes.to_vec());
        Lookup { state: account.state, epoch: 0, answer }
    }

    pub fn has_reached(&self, run: i64, PageEnd { kind, end }: PageEnd) -> bool {
        self.runs.lock()[&run].page_ends.get(&kind).is_some_and(|&furthest| furthest >= end)
    }

    pub fn append(&self, run: &Run, charge: &Charge) -> bool {
        let mut runs = self.runs.lock();
        let account = runs.get_mut(&run.id).expect("runs are never removed");
        let Some(state) = account.state.after(charge) else { return false };
        if account.answers.try_insert(charge.request, charge.answer[..].into()).is_err() {
            return false;
        }
        if let Some(PageEnd { kind, end }) = charge.effect.page {
            let furthest = account.page_ends.entry(kind).or_default();
            *furthest = end.max(*furthest);
        }
        account.state = state;
        run.advance(state);
        true
    }
}
