//! The message `Forest`, which is nearly all of a large batch.
//!
//! Its bytes are those of the generated code, which goes number by number. Here whole lists are copied at once.

use prost::bytes::{Buf, BufMut, Bytes};
use prost::encoding::{self, DecodeContext, WireType};
use prost::{DecodeError, Message};

const SYMBOLS: u32 = 1;
const CHILDREN: u32 = 2;

/// Trees as a flat list of nodes in which children precede parents. Nodes may be shared.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Forest {
    /// The symbol of each node.
    pub symbols: Vec<u32>,
    /// The children of each node in turn, as many as its rank, each a position in `symbols`.
    pub children: Vec<u32>,
}

impl Forest {
    /// Whether there are symbols, and each takes one byte.
    fn is_narrow(&self) -> bool {
        !self.symbols.is_empty() && self.symbols.iter().fold(0, |bits, symbol| bits | symbol) < 0x80
    }
}

impl Message for Forest {
    fn encode_raw(&self, buffer: &mut impl BufMut) {
        if self.is_narrow() {
            let bytes: Vec<u8> = self.symbols.iter().map(|&symbol| symbol as u8).collect();
            encoding::bytes::encode(SYMBOLS, &bytes, buffer);
        } else {
            encoding::uint32::encode_packed(SYMBOLS, &self.symbols, buffer);
        }
        if !self.children.is_empty() {
            let bytes: Vec<_> = self.children.iter().map(|child| child.to_le_bytes()).collect();
            encoding::bytes::encode(CHILDREN, &bytes.into_flattened(), buffer);
        }
    }

    fn merge_field(
        &mut self,
        tag: u32,
        wire: WireType,
        buffer: &mut impl Buf,
        context: DecodeContext,
    ) -> Result<(), DecodeError> {
        let mut packed = Bytes::new();
        match (tag, wire) {
            (SYMBOLS, WireType::LengthDelimited) => {
                encoding::bytes::merge(wire, &mut packed, buffer, context)?;
                if packed.is_ascii() {
                    self.symbols.extend(packed.iter().copied().map(u32::from));
                    return Ok(());
                }
                let mut rest = &packed[..];
                while !rest.is_empty() {
                    self.symbols.push(encoding::decode_varint(&mut rest)? as u32);
                }
                Ok(())
            }
            (CHILDREN, WireType::LengthDelimited) => {
                encoding::bytes::merge(wire, &mut packed, buffer, context.clone())?;
                let (whole, mut rest) = packed.as_chunks();
                self.children.extend(whole.iter().copied().map(u32::from_le_bytes));
                if rest.is_empty() {
                    return Ok(());
                }
                // Too few bytes for a number, which this reports.
                encoding::fixed32::merge(WireType::ThirtyTwoBit, &mut 0, &mut rest, context)
            }
            (SYMBOLS, _) => encoding::uint32::merge_repeated(wire, &mut self.symbols, buffer, context),
            (CHILDREN, _) => encoding::fixed32::merge_repeated(wire, &mut self.children, buffer, context),
            _ => encoding::skip_field(wire, tag, buffer, context),
        }
    }

    fn encoded_len(&self) -> usize {
        let symbols = match self.symbols.len() {
            bytes if self.is_narrow() => {
                encoding::key_len(SYMBOLS) + prost::length_delimiter_len(bytes) + bytes
            }
            _ => encoding::uint32::encoded_len_packed(SYMBOLS, &self.symbols),
        };
        symbols + encoding::fixed32::encoded_len_packed(CHILDREN, &self.children)
    }

    fn clear(&mut self) {
        *self = Self::default();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Message)]
    struct Generated {
        #[prost(uint32, repeated, tag = "1")]
        symbols: Vec<u32>,
        #[prost(fixed32, repeated, tag = "2")]
        children: Vec<u32>,
    }

    #[test]
    fn it_writes_what_generated_code_writes() {
        let lists = [vec![], vec![0, 127], vec![5, 128], vec![u32::MAX, 0], vec![1; 200]];
        for (symbols, children) in lists.iter().flat_map(|a| lists.iter().map(move |b| (a, b))) {
            let forest = Forest { symbols: symbols.clone(), children: children.clone() };
            let bytes = Generated { symbols: symbols.clone(), children: children.clone() }.encode_to_vec();
            assert_eq!((forest.encode_to_vec(), forest.encoded_len()), (bytes.clone(), bytes.len()));
            assert_eq!(Forest::decode(&bytes[..]), Ok(forest));
        }
    }

    #[test]
    fn it_reads_and_refuses_what_generated_code_does() {
        // Keys of both fields, packed and not, and of a third; small lengths; a byte that continues a number.
        const BYTES: [u8; 9] = [0x0a, 0x08, 0x12, 0x15, 0x18, 0, 1, 4, 0x80];
        for length in 0..=6 {
            for number in 0..BYTES.len().pow(length) {
                let bytes: Vec<u8> =
                    (0..length).map(|at| BYTES[number / BYTES.len().pow(at) % BYTES.len()]).collect();
                let expected = Generated::decode(&bytes[..]).ok().map(|g| (g.symbols, g.children));
                assert_eq!(
                    Forest::decode(&bytes[..]).ok().map(|f| (f.symbols, f.children)),
                    expected,
                    "{bytes:?}"
                );
            }
        }
    }
}
