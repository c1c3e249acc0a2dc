//! `out` and `inout` arguments.
//!
//! They are copies. But in HLSL, memory that other invocations use is passed as it is, as DXC does:
//! copying it back would undo what they have written meanwhile.

use crate::internal::*;
use nanopass::Id;

/// A place, as the variable or the reference that it is in, and each index from there that is known.
struct Path {
    base: Place,
    steps: Vec<Option<u32>>,
}

impl Path {
    fn of(p: &dyn Program, place: Place) -> Self {
        let (mut base, mut steps) = (place, Vec::new());
        while let Some(op) = base.def().and_then(|def| p.definition(def)).map(|inst| p.op(inst)) {
            let (mut outer, mut index) = (base, None);
            op.visit(&mut |id| match id {
                Id::Place(place) => outer = place,
                Id::Value(value) => index = p.literal(value).map(Literal::bits),
                _ => {}
            });
            let field =
                op.to::<FieldOf>().map(|of| of.field).or(op.to::<MemberOf>().map(|of| of.member));
            if outer == base {
                break;
            } else if op.to::<ViewOf>().is_none() && op.to::<first::ObjectOf>().is_none() {
                steps.push(field.or(index));
            }
            base = outer;
        }
        steps.reverse();
        Self { base, steps }
    }

    fn may_overlap(&self, other: &Path) -> bool {
        let mut pairs = self.steps.iter().zip(&other.steps);
        self.base == other.base
            && pairs.all(|(one, other)| one.zip(*other).is_none_or(|(one, other)| one == other))
    }

    fn is_exact(&self) -> bool {
        self.steps.iter().all(Option::is_some)
    }
}

/// The outputs of a call so far.
#[derive(Default)]
pub struct Outputs {
    pub arguments: Vec<OutputArgument>,
    /// What no [`OutputArgument`] can describe, each with the variable that it is copied from.
    pub copies: Vec<(Term, Term)>,
    /// What the callee reaches with no copy.
    pub shared: Vec<Place>,
}

impl Checker<'_> {
    /// Adds an output. `later` are the arguments after it, whose code has yet to run.
    pub(super) fn output(
        &mut self,
        outputs: &mut Outputs,
        parameter: &Parameter,
        argument: Term,
        later: &[Pending],
    ) -> Checked {
        if let Some(place) = self
            .in_place(argument, parameter.ty)
            .filter(|&place| !self.is_aliased(argument, place, outputs, later))
        {
            self.writable(argument)?;
            outputs.shared.push(place);
            let place = self.seen_as(place, parameter.ty);
            outputs.arguments.push(OutputArgument {
                place,
                ty: self.b.type_at(place),
                initial: None,
                in_place: true,
            });
            return Ok(());
        }
        let initial = parameter
            .passing
            .is_input()
            .then(|| self.convert(argument, parameter.ty))
            .transpose()?;
        self.writable(argument)?;
        self.allow_conversion(parameter.ty, argument.ty, argument.span)?;
        let is_column =
            matches!(argument.ty.number(), Some(Number { shape: Shape::Matrix(_, 1), .. }));
        let (ty, place) = match argument.held {
            Held::Place(place, _) if !is_column => (self.lower(argument.ty), place),
            _ => {
                let ty = self.lower(parameter.ty);
                let place = self.b.local("output", ty).into();
                outputs.copies.push((
                    argument,
                    Term::place(parameter.ty, place, Storage::Private, argument.span),
                ));
                (ty, place)
            }
        };
        outputs.arguments.push(OutputArgument { place, ty, initial, in_place: false });
        Ok(())
    }

    /// The place of a term that a callee must reach as a `ty` with no copy: one in memory that other
    /// invocations write, or a parameter, which may stand for such memory.
    pub fn in_place(&self, term: Term, ty: Type) -> Option<Place> {
        let Held::Place(place, rights) = term.held else { return None };
        let is_shared = matches!(rights.storage, Storage::Buffer | Storage::Shared)
            || self.b.root(place).is_none();
        let is_swizzle = place
            .def()
            .and_then(|def| self.b.definition(def))
            .is_some_and(|inst| self.b.op(inst).to::<SwizzleOf>().is_some());
        let fits = (self.types.same(term.ty, ty) || self.derives(term.ty, ty))
            && !self.types.facts(term.ty).has_objects;
        (self.policy.passes_shared_memory_in_place
            && is_shared
            && fits
            && !is_swizzle
            && rights.protection().is_none())
        .then_some(place)
    }

    /// A place as one that holds a `ty`.
    pub fn seen_as(&mut self, base: Place, ty: Type) -> Place {
        let ty = self.lower(ty);
        if self.b.type_at(base) == ty { base } else { self.b.emit(ViewOf { ty, base }) }
    }

    /// Whether the same call reaches a place in another way, so that only a copy gives the language's
    /// result. An aggregate that only may be reached is not copied, since that would lose more.
    fn is_aliased(
        &self,
        argument: Term,
        place: Place,
        outputs: &Outputs,
        later: &[Pending],
    ) -> bool {
        let (p, path) = (self.b.program(), Path::of(self.b.program(), place));
        let is_alias = |other: Place| {
            let other = Path::of(p, other);
            path.may_overlap(&other)
                && (argument.ty.number().is_some() || (path.is_exact() && other.is_exact()))
        };
        let mut found = outputs
            .shared
            .iter()
            .copied()
            .chain(outputs.arguments.iter().map(|output| output.place))
            .any(is_alias);
        for &(block, _) in later {
            p.walk(block, &mut |inst| {
                if p.op(inst).effects().is_observable() {
                    p.op(inst).visit(&mut |id| {
                        found |= matches!(id, Id::Place(other) if is_alias(other))
                    });
                }
            });
        }
        found
    }
}
