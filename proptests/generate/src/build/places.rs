//! Finds variables, and parts of them, to read and write.

use super::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    /// Reading too.
    Write,
    /// Only this atomic, with its result unused.
    Atomic(&'static str),
}

/// A variable in scope, or the part of it that may be used.
#[derive(Clone)]
pub struct Root {
    pub variable: usize,
    /// An index that is [`ANY`] is chosen anew for each use.
    pub place: Expr,
    pub access: Access,
    /// A bound on an integer that is never negative.
    pub below: Option<u32>,
}

const ANY: Expr = Expr { op: Op::Literal(0), ty: Ty::Void, args: Vec::new() };

impl Root {
    pub fn new(variable: usize, place: Expr, access: Access) -> Self {
        Self { variable, place, access, below: None }
    }
}

/// How the parts of a place are chosen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Indices {
    /// The place is the same each time that it is named.
    Constant,
    /// Expressions of at most this depth.
    Depth(u32),
}

impl Builder {
    pub(super) fn whole(&self, variable: usize, access: Access) -> Root {
        Root::new(variable, self.program.variable(variable), access)
    }

    pub(super) fn expose(&mut self, variable: usize, access: Access) {
        self.roots.push(self.whole(variable, access));
    }

    pub(super) fn in_buffer(&self, variable: usize) -> bool {
        let home = self.program.variables[variable].home;
        matches!(home, Home::Uniform | Home::Storage | Home::RuntimeArray)
    }

    pub(super) fn any_element(&self, variable: usize) -> Expr {
        self.program.variable(variable).index(self.types(), ANY, false)
    }

    /// Chooses a root that passes a test and can still be read, and notes the read.
    pub(super) fn root(&mut self, test: impl Fn(&Self, &Root) -> bool) -> Option<Root> {
        let mut found = [0; 32];
        let mut count = 0;
        for (at, root) in self.roots.iter().enumerate().rev() {
            let written = self.effects.writes & Effects::bit(root.variable) != 0;
            if count < found.len() && !written && test(self, root) {
                found[count] = at;
                count += 1;
            }
        }
        let found = found.get(..count).filter(|found| !found.is_empty())?;
        let focused = found.iter().find(|&&at| Some(self.roots[at].variable) == self.focus);
        // Later declarations are likelier, so that results feed one another.
        let near = if self.random.chance(35) { &found[..count.min(3)] } else { found };
        let root = self.roots[focused.copied().unwrap_or_else(|| self.random.pick(near))].clone();
        self.note(Effects { reads: Effects::bit(root.variable), writes: 0 });
        Some(root)
    }

    pub(super) fn instance(&mut self, mut place: Expr, indices: Indices) -> Expr {
        match &mut place.args[..] {
            [base, index] if *index == ANY => return self.element(base.clone(), indices),
            [base] => *base = self.instance(base.clone(), indices),
            _ => {}
        }
        place
    }

    pub(super) fn read(&mut self, ty: Ty, depth: u32) -> Option<Expr> {
        // glslang leaves the bools of a struct or array from a buffer as `uint`s, which makes invalid
        // SPIR-V of a constructor or a comparison. Stores and `inout` arguments still copy them.
        let avoids_buffers = self.exact && ty.is_aggregate() && self.types().holds(ty, Bool);
        let root = self.root(|this, root| {
            !(matches!(root.access, Access::Atomic(_))
                || avoids_buffers && this.in_buffer(root.variable))
                && this.types().reaches(root.place.ty, ty)
        })?;
        let place = self.instance(root.place, Indices::Depth(depth));
        Some(self.descend(place, ty, Indices::Depth(depth), false))
    }

    /// A place to write, in a variable that `others` leave alone. The caller notes the write once
    /// it has built the operands, which may read the variable.
    pub(super) fn target(
        &mut self,
        ty: Option<Ty>,
        indices: Indices,
        others: Effects,
    ) -> Option<Expr> {
        let root = self.root(|this, root| {
            root.access == Access::Write
                && (others.reads | others.writes) & Effects::bit(root.variable) == 0
                && ty.is_none_or(|ty| this.types().reaches(root.place.ty, ty))
        })?;
        let ty = ty.unwrap_or_else(|| self.inner_type(root.place.ty));
        let place = self.instance(root.place, indices);
        Some(self.descend(place, ty, indices, true))
    }

    pub(super) fn note_write(&mut self, place: &Expr) {
        self.note(Effects { reads: 0, writes: place.root().map_or(0, Effects::bit) });
    }

    /// The type itself, or that of some part of it.
    pub(super) fn inner_type(&mut self, ty: Ty) -> Ty {
        match ty {
            _ if ty.is_scalar() || self.random.chance(35) => ty,
            Ty::Vector(scalar, lanes) => Ty::Vector(scalar, self.random.between(1, lanes - 1)),
            _ => {
                let at = self.random.below(self.types().count(ty));
                self.inner_type(self.types().part(ty, at))
            }
        }
    }

    /// Follows fields, indices and swizzles to a type that the base reaches.
    pub(super) fn descend(&mut self, base: Expr, ty: Ty, indices: Indices, write: bool) -> Expr {
        if base.ty == ty && (ty.lanes() == 1 || self.random.chance(70)) {
            return base;
        }
        let part = match base.ty {
            Ty::Vector(scalar, lanes) => {
                if ty.is_scalar() && self.random.chance(55) {
                    return self.element(base, indices);
                }
                let again = self.random.chance(15);
                let kept = if again { self.random.between(ty.lanes(), lanes) } else { ty.lanes() };
                let mut chosen = self.random.distinct(lanes);
                if !write && self.random.chance(20) {
                    chosen[0] = chosen[1];
                }
                let swizzle = Op::Swizzle(chosen).of(Ty::Vector(scalar, kept), [base]);
                if !again {
                    return swizzle;
                }
                swizzle
            }
            Ty::Struct(_) => {
                let types = &self.program.types;
                let fields = (0..).zip(types.parts(base.ty));
                let fitting = fields.filter(|&(_, field)| types.reaches(field, ty));
                let at = self.random.among(fitting).map_or(0, |(at, _)| at);
                base.part(types, at)
            }
            _ => self.element(base, indices),
        };
        self.descend(part, ty, indices, write)
    }

    pub(super) fn element(&mut self, base: Expr, indices: Indices) -> Expr {
        let count = self.types().count(base.ty);
        let found = match indices {
            Indices::Depth(depth) if self.random.chance(60) => self.index(count, depth),
            _ => None,
        };
        let (index, direct) =
            found.unwrap_or_else(|| (Expr::number(Int, self.random.below(count) as i32), false));
        base.index(self.types(), index, direct)
    }

    /// A run-time index, and whether it is known to be under `count`.
    fn index(&mut self, count: u32, depth: u32) -> Option<(Expr, bool)> {
        let ty = self.random.pick(&[INT, UINT, UINT]);
        if depth > 0 && self.random.chance(60) {
            let stepped = if self.random.chance(50) { self.step(UINT, depth - 1) } else { None };
            return Some((stepped.unwrap_or_else(|| self.value(ty, depth - 1)), false));
        }
        let root = self.root(|_, root| {
            root.place.ty.is_integer()
                && root.place.args.is_empty()
                && !matches!(root.access, Access::Atomic(_))
        })?;
        let lane = self.types().part(root.place.ty, 0);
        let direct = root.below.is_some_and(|below| below <= count);
        Some((self.descend(root.place, lane, Indices::Constant, false), direct))
    }
}
