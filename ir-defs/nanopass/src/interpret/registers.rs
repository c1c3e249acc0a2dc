//! What each definition and variable holds.

use super::{Address, Datum};
use crate::{Def, Key, Place, Program, Value, Var};

#[derive(Clone, Default)]
pub(super) enum Register {
    #[default]
    Empty,
    Value(Datum),
    Place(Address),
}

/// How many registers are allocated together. A thread of a large program sets few of them.
const PAGE: usize = 32;

/// What each definition and variable holds. A checked program reads only those that are set.
#[derive(Clone, Default)]
pub struct Registers {
    /// The lowest definition that has a register.
    pub(super) base: usize,
    pub(super) pages: Vec<Option<Box<[Register; PAGE]>>>,
    pub(super) variables: Vec<Address>,
    /// The operands of one instruction that is evaluated outside any thread.
    pub(super) loose: Vec<(Value, Datum)>,
    pub(super) empty: (Datum, Address),
}

impl Registers {
    /// With nothing set.
    pub fn new(program: &dyn Program) -> Self {
        Self { variables: vec![Address::default(); program.var_count()], ..Self::default() }
    }

    /// Gives a value its datum.
    pub fn set_value(&mut self, def: Def, datum: Datum) {
        self.set([def], [Register::Value(datum)])
    }

    /// Gives a place that an instruction or a call makes its address.
    pub fn set_place(&mut self, def: Def, address: Address) {
        self.set([def], [Register::Place(address)])
    }

    /// Gives a variable its storage.
    pub fn set_variable(&mut self, var: Var, address: Address) {
        self.variables[var.index()] = address;
    }

    /// What a value is.
    #[inline]
    pub fn value(&self, value: Value) -> &Datum {
        match self.get(value.index()) {
            Some(Register::Value(datum)) => datum,
            _ => self
                .loose
                .iter()
                .find(|(known, _)| *known == value)
                .map_or(&self.empty.0, |(_, datum)| datum),
        }
    }

    /// Where a place is.
    #[inline]
    pub fn address(&self, place: Place) -> &Address {
        if let Some(var) = place.as_var() {
            return &self.variables[var.index()];
        }
        match self.get(place.index()) {
            Some(Register::Place(address)) => address,
            _ => &self.empty.1,
        }
    }

    #[inline]
    fn get(&self, index: usize) -> Option<&Register> {
        let at = index - self.base;
        Some(&self.pages.get(at / PAGE)?.as_ref()?[at % PAGE])
    }

    pub(super) fn set(
        &mut self,
        defs: impl IntoIterator<Item = Def>,
        contents: impl IntoIterator<Item = Register>,
    ) {
        defs.into_iter().zip(contents).for_each(|(def, content)| self.set_one(def, content));
    }

    #[inline]
    pub(super) fn set_one(&mut self, def: Def, content: Register) {
        let at = def.index() - self.base;
        if self.pages.len() <= at / PAGE {
            self.pages.resize(at / PAGE + 1, None);
        }
        self.pages[at / PAGE].get_or_insert_default()[at % PAGE] = content;
    }
}
