//! The immediate constant buffer, which holds every [`Table`] that the code reads.

use crate::code::DATA;
use crate::internal::*;
use rustc_hash::FxHashMap;

/// The class of a block of data that is the immediate constant buffer.
const CONSTANTS: u32 = 3;

#[derive(Default)]
pub struct Tables {
    starts: FxHashMap<Var, u32>,
    vectors: Vec<[u32; 4]>,
}

impl Tables {
    pub fn len(&self) -> usize {
        self.vectors.len()
    }

    /// The first vector of a table, which is added when it is first read.
    pub fn start(&mut self, p: &dyn Program, var: Var, table: &Table) -> u32 {
        *self.starts.entry(var).or_insert_with(|| {
            let (start, lanes) = (self.vectors.len(), p.words(p.innermost(table.ty)) as usize);
            let word =
                |element: &[Literal], lane| element.get(lane).copied().map_or(0, machine_word);
            let vector = |element| std::array::from_fn(|lane| word(element, lane));
            self.vectors.extend(table.contents.chunks(lanes).map(vector));
            start as u32
        })
    }

    pub fn declaration(&self) -> Option<Instruction> {
        let words = [&[2 + 4 * self.len() as u32], self.vectors.as_flattened()].concat();
        let declaration =
            Instruction::new("dcl_immediateConstantBuffer", DATA | CONSTANTS << 11, []);
        (!self.vectors.is_empty()).then(|| declaration.followed_by(&words))
    }
}
