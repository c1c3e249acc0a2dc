//! What is known of a variable that nothing has written since its declaration.
//!
//! fxc checks a shader after it has propagated constants. So it takes `int i = 1; textures[i]`,
//! refuses `int zero = 0; 1 / zero`, and overlooks faults under `if (never)`. The checker writes
//! its code in one walk, and looks back through that code where such a rule needs a value.

use crate::internal::*;

/// How many instructions one question may look at.
const REACH: u32 = 64;

/// The lanes of a scalar or a vector, as far as they are known.
type Lanes = List<Option<Literal>>;

#[derive(Default)]
pub struct Known {
    /// Each unwritten variable's first value, or none if that is zero, and `loops` at its declaration.
    unwritten: FxHashMap<Var, (Option<Value>, u32)>,
    /// How many loops have begun.
    loops: u32,
    /// The loads that are sure to give that value.
    loads: FxHashMap<Value, Option<Value>>,
    /// Whether the code being checked can never run.
    pub is_dead: bool,
}

impl Checker<'_> {
    pub fn note_first_value(&mut self, variable: Var, value: Option<Value>) {
        if self.policy.propagates_constants {
            self.known.unwritten.insert(variable, (value, self.known.loops));
        }
    }

    /// A write later in a loop reaches a read earlier in it, so all that is known so far is forgotten.
    pub fn enter_loop(&mut self) {
        self.known.loops += 1;
    }

    pub fn note_write(&mut self, place: Place) {
        self.b.root(place).map(|variable| self.known.unwritten.remove(&variable));
    }

    /// The first value of the variable that has a place, if it is sure to hold it still.
    fn first_value(&self, place: Place) -> Option<Option<Value>> {
        let variable = self.b.root(place)?;
        let &(value, loops) = self.known.unwritten.get(&variable)?;
        // Any caller may have written a static.
        let is_local = self.b.variable_as::<Local>(variable).is_some();
        (loops == self.known.loops && (is_local || self.is_before_all_writes())).then_some(value)
    }

    /// Whether the code is the entry point's, and every other function's code has been seen.
    fn is_before_all_writes(&self) -> bool {
        let is_entry =
            |index: usize| self.unit[self.functions[index].syntax.name] == self.options.entry;
        self.is_fxc() && self.body.function.is_none_or(is_entry) && self.prototypes == 0
    }

    pub fn note_load(&mut self, place: Place, value: Value) {
        if let Some(first) = self.first_value(place) {
            self.known.loads.insert(value, first);
        }
    }

    /// Whether a place is in a static that has never been given a value.
    pub fn is_unset(&self, term: Term) -> bool {
        matches!(term.held, Held::Place(place, _) if self.first_value(place) == Some(None))
    }

    /// The lanes of a value that are known now.
    pub fn known_lanes(&self, value: Value) -> Lanes {
        self.lanes_within(value, &mut { REACH })
    }

    pub fn known_scalar(&self, value: Value) -> Option<Literal> {
        if let [only] = self.known_lanes(value)[..] { only } else { None }
    }

    fn lanes_within(&self, value: Value, reach: &mut u32) -> Lanes {
        let count = self.b.lanes(value).into();
        let found = reach.checked_sub(1).and_then(|left| {
            *reach = left;
            self.trace(value, reach)
        });
        found.filter(|lanes| lanes.len() == count).unwrap_or_else(|| List::from_elem(None, count))
    }

    fn trace(&self, value: Value, reach: &mut u32) -> Option<Lanes> {
        let (b, mut of) = (&self.b, |value| self.lanes_within(value, reach));
        let pick = |all: Lanes, lanes: &[u8]| {
            lanes.iter().map(|&lane| all.get(usize::from(lane)).copied()).collect()
        };
        if let Some(literal) = b.literal(value) {
            Some(List::from_elem(Some(literal), 1))
        } else if let Some(Construct { parts, .. }) = b.made_by(value) {
            Some(parts.iter().flat_map(|&part| of(part)).collect())
        } else if let Some(&Extract { value, index }) = b.made_by(value) {
            pick(of(value), &[index.try_into().ok()?])
        } else if let Some(Swizzle { vector, lanes }) = b.made_by(value) {
            pick(of(*vector), lanes)
        } else if let Some(&Convert { scalar, value }) = b.made_by(value) {
            Some(of(value).into_iter().map(|lane| lane?.convert(scalar)).collect())
        } else if let Some(Math { op, operands }) = b.made_by(value) {
            let scalar = |&operand| if let [only] = of(operand)[..] { only } else { None };
            Some(List::from_elem(
                op.fold(&operands.iter().map(scalar).collect::<Option<List<_>>>()?),
                1,
            ))
        } else {
            let (mut place, mut picks) = (b.made_by::<Load>(value)?.place, Vec::<List<u8>>::new());
            while let Some(form) =
                place.def().and_then(|def| b.definition(def)).map(|inst| b.op(inst))
            {
                let (inner, lanes) = match form.to() {
                    Some(SwizzleOf { base, lanes }) => (*base, lanes[..].into()),
                    None => {
                        let &LaneOf { vector, lane } = form.to()?;
                        (*vector, List::from_elem(b.literal(lane)?.bits().try_into().ok()?, 1))
                    }
                };
                place = inner;
                picks.push(lanes);
            }
            let Numeric { scalar, lanes } = b.numeric(b.type_at(place))?;
            let zero = || List::from_elem(Literal::U32(0).convert(scalar), lanes.into());
            let whole = self.known.loads.get(&value)?.map_or_else(zero, of);
            picks.iter().rev().try_fold(whole, |all, lanes| pick(all, lanes))
        }
    }

    /// Checks one side of an `if`. If it is known not to run, its code is left out.
    pub fn side_of_branch(&mut self, runs: bool, check: impl FnOnce(&mut Self) -> Block) -> Block {
        let was_dead = self.known.is_dead;
        self.known.is_dead |= !runs;
        let block = check(self);
        self.known.is_dead = was_dead;
        if runs { block } else { self.b.nested(|_| {}) }
    }
}
