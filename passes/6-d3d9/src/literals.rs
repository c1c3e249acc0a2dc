//! The registers that `def` and `defi` fill. An instruction cannot hold a constant itself.

use crate::internal::*;
use crate::uniforms::Uniforms;
use indexmap::IndexSet;

/// The bits of a float, and the component that it must be in, if that matters.
type Wish = (u32, Option<u8>);
type Contents = [Option<u32>; 4];

/// How many registers are searched. A shader with more does not fit, and is only counted.
const REACH: usize = 256;

pub struct Literals {
    floats: Vec<Contents>,
    counts: IndexSet<u32>,
    /// The `c` and the `i` registers that no uniform has.
    free: [Vec<u32>; 2],
}

/// A register's contents once it has all of `wishes`, and the component of each.
fn fit(mut contents: Contents, wishes: &[Wish]) -> Option<(Contents, Vec<u8>)> {
    let component = |&(bits, position): &Wish| {
        let holding = |wanted| (0..4).find(|&at| contents[usize::from(at)] == wanted);
        let at = position.or_else(|| holding(Some(bits))).or_else(|| holding(None))?;
        (*contents[usize::from(at)].get_or_insert(bits) == bits).then_some(at)
    };
    let components = wishes.iter().map(component).collect::<Option<_>>()?;
    Some((contents, components))
}

impl Literals {
    pub fn beside(uniforms: &Uniforms) -> Self {
        let free = |file| {
            (0..REACH as u32).filter(|&number| !uniforms.has(Register(file, number))).collect()
        };
        Self {
            floats: Vec::new(),
            counts: IndexSet::new(),
            free: [File::FLOATS, File::INTEGERS].map(free),
        }
    }

    fn register(&self, file: File, position: usize) -> Register {
        let free = &self.free[usize::from(file == File::INTEGERS)];
        Register(
            file,
            free.get(position).copied().unwrap_or_else(|| (REACH + position - free.len()) as u32),
        )
    }

    /// The register that holds all of `wishes` at the least cost, and the component of each.
    pub fn place(&mut self, wishes: &[Wish]) -> Option<(Register, Vec<u8>)> {
        if wishes.is_empty() {
            return Some((Register(File::FLOATS, 0), Vec::new()));
        }
        let (end, filled) =
            (self.floats.len(), |contents: &Contents| contents.iter().flatten().count());
        let attempt = |at: usize| {
            let old = self.floats.get(at).copied().unwrap_or_default();
            fit(old, wishes)
                .map(|(new, components)| (filled(&new) - filled(&old), at, new, components))
        };
        let candidates = (0..end.min(REACH)).chain([end.saturating_sub(1), end]);
        let (_, at, contents, components) = candidates.filter_map(attempt).min()?;
        self.floats.resize(end.max(at + 1), Contents::default());
        self.floats[at] = contents;
        Some((self.register(File::FLOATS, at), components))
    }

    /// A register of just these floats.
    pub fn whole(&mut self, floats: [f32; 4]) -> Register {
        let contents = floats.map(|float| Some(float.to_bits()));
        let at =
            self.floats.iter().take(REACH).position(|&known| known == contents).unwrap_or_else(
                || {
                    self.floats.push(contents);
                    self.floats.len() - 1
                },
            );
        self.register(File::FLOATS, at)
    }

    /// A register that makes a loop take some rounds.
    pub fn count(&mut self, rounds: u32) -> Register {
        let (at, _) = self.counts.insert_full(rounds);
        self.register(File::INTEGERS, at)
    }

    pub fn definitions(&self) -> Vec<Instruction> {
        let floats = self.floats.iter().enumerate().map(|(at, contents)| {
            let definition = Instruction::new("def", 81, 0).to(self.register(File::FLOATS, at));
            Instruction { values: contents.map(|bits| bits.unwrap_or(0)).into(), ..definition }
        });
        let counts = self.counts.iter().enumerate().map(|(at, &rounds)| {
            let definition = Instruction::new("defi", 48, 0).to(self.register(File::INTEGERS, at));
            Instruction { values: vec![rounds, 0, 0, 0], ..definition }
        });
        floats.chain(counts).collect()
    }
}
