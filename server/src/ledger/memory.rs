//! The ledger of an embedded teacher, which lasts as long as its process.

use hashbrown::HashMap;
use parking_lot::Mutex;

use super::{Charge, Head, Recall, RequestHash, Run};

#[derive(Default)]
pub(crate) struct Memory {
    runs: Mutex<HashMap<i64, Account>>,
}

#[derive(Default)]
struct Account {
    owner: i64,
    target: i64,
    head: Head,
    answers: HashMap<RequestHash, Box<[u8]>>,
}

impl Memory {
    pub fn insert_run(&self, run: &Run) {
        let account = Account { owner: run.owner, target: run.target, ..Account::default() };
        self.runs.lock().entry(run.id).or_insert(account);
    }

    pub fn run(&self, id: i64) -> Option<Run> {
        self.runs.lock().get(&id).map(|account| Run::new(id, account.owner, account.target))
    }

    pub fn recall(&self, run: i64, request: RequestHash) -> Recall {
        let account = &self.runs.lock()[&run];
        Recall {
            head: account.head,
            epoch: 0,
            answer: account.answers.get(&request).map(|bytes| bytes.to_vec()),
        }
    }

    pub fn append(&self, run: &Run, charge: &Charge) -> bool {
        let mut runs = self.runs.lock();
        let account = runs.get_mut(&run.id).expect("runs are never removed");
        let Some(head) = account.head.after(charge) else { return false };
        if account.answers.try_insert(charge.request, charge.answer[..].into()).is_err() {
            return false;
        }
        account.head = head;
        run.advance(head);
        true
    }
}
