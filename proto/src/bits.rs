//! Answers as a bit set: answer `i` is bit `i % 8` of byte `i / 8`, from the least significant.

use crate::WireError;

/// Packs answers.
pub fn pack(answers: &[bool]) -> Vec<u8> {
    let byte = |eight: &[bool]| eight.iter().rev().fold(0, |byte, &bit| byte << 1 | u8::from(bit));
    answers.chunks(8).map(byte).collect()
}

/// Unpacks exactly this many answers.
pub fn unpack(bytes: &[u8], answers: usize) -> Result<Vec<bool>, WireError> {
    if bytes.len() != answers.div_ceil(8) {
        return Err(WireError::Bits { bytes: bytes.len(), answers });
    }
    Ok((0..answers).map(|bit| bytes[bit / 8] >> (bit % 8) & 1 == 1).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_answer_is_the_lowest_bit() {
        let answers = [true, false, true, true, false, false, false, false, false, true];
        assert_eq!(pack(&answers), [0b1101, 0b10]);
        assert_eq!(unpack(&[0b1101, 0b10], 10).unwrap(), answers);
        assert_eq!(unpack(&[0], 9), Err(WireError::Bits { bytes: 1, answers: 9 }));
    }
}
