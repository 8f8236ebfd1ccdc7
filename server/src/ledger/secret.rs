//! The server's secret, and everything that is derived from it.

use blake3::Hasher;
use rand::SeedableRng;
use rand_chacha::ChaCha20Rng;

/// What a derived value is for, so that no two uses can collide. Stored hashes depend on these numbers.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    RunNumber = 0,
    RunSeal = 1,
    Instance = 2,
    Request = 3,
    HypothesisPart = 4,
    HypothesisDigest = 5,
    CreditTrees = 6,
}

/// A key that all replicas share and that never leaves them.
#[derive(Clone, Copy)]
pub(crate) struct Secret(pub [u8; 32]);

impl Secret {
    pub fn hasher(&self, purpose: Purpose) -> Hasher {
        let mut hasher = Hasher::new_keyed(&self.0);
        hasher.update(&[purpose as u8]);
        hasher
    }

    /// The positive number of an owner's run at a target. Since it is derived, every replica finds the same run.
    pub fn run_number(&self, owner: i64, target: i64, key: &[u8]) -> i64 {
        let hash = self.hasher(Purpose::RunNumber).number(owner).number(target).update(key).finalize();
        (first_word(hash) >> 1).max(1).cast_signed()
    }

    /// The id that callers use: the run's number, which is public, and a keyed hash of it, which is not.
    pub fn run_id(&self, number: i64) -> String {
        format!("{number:016x}{:016x}", self.seal(number))
    }

    /// The number in a run's id, if the seal is right.
    pub fn unseal(&self, id: &str) -> Option<i64> {
        let bits = u128::from_str_radix(id, 16).ok()?;
        let number = (bits >> 64) as i64;
        (bits as u64 == self.seal(number)).then_some(number)
    }

    fn seal(&self, number: i64) -> u64 {
        first_word(self.hasher(Purpose::RunSeal).number(number).finalize())
    }

    /// The seed of the hidden trees on which a target scores hypotheses.
    pub fn credit_seed(&self, target: i64) -> u64 {
        first_word(self.hasher(Purpose::CreditTrees).number(target).finalize())
    }

    /// The generator of the instance that a run in a family faces.
    pub fn instance_rng(&self, run: i64) -> ChaCha20Rng {
        ChaCha20Rng::from_seed(self.hasher(Purpose::Instance).number(run).finalize().into())
    }
}

/// Hashing numbers the same way on every machine.
pub(crate) trait HashNumbers {
    fn number(&mut self, number: i64) -> &mut Self;
    /// Hashes the length too, so that `[1], [2]` and `[1, 2], []` differ.
    fn list(&mut self, numbers: &[u32]) -> &mut Self;
}

impl HashNumbers for Hasher {
    fn number(&mut self, number: i64) -> &mut Self {
        self.update(&number.to_le_bytes())
    }

    fn list(&mut self, numbers: &[u32]) -> &mut Self {
        self.number(numbers.len() as i64);
        if cfg!(target_endian = "little") {
            self.update(bytemuck::cast_slice(numbers))
        } else {
            numbers.iter().fold(self, |hasher, number| hasher.update(&number.to_le_bytes()))
        }
    }
}

pub(crate) fn first_word(hash: blake3::Hash) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|byte| hash.as_bytes()[byte]))
}
