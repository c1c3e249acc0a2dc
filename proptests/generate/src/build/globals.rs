//! Declares buffers, stage interfaces and other globals.

use super::statements::ATOMICS;
use super::*;
use crate::layout::{BUFFER_WORDS, Layout, languages_agree};

impl Builder {
    pub(super) fn declare_globals(&mut self) {
        let id_type = if self.program.stage == Stage::Compute { UINT } else { INT };
        let id = self.declare(Home::Id, id_type);
        if self.program.invocations > 1 && self.program.stage != Stage::Fragment {
            // Only an invocation's number is known to be small: a vertex's is not.
            let below = (self.program.stage != Stage::Vertex).then_some(self.program.invocations);
            self.roots.push(Root { below, ..self.whole(id, Access::Read) });
        }
        if self.program.stage != Stage::Compute {
            self.declare_interface();
            self.declare_storage();
        } else if !(self.random.chance(15) && self.declare_runtime_array()) {
            self.trace = self.result(Home::Storage, UINT);
            self.declare_sink(Home::Storage);
            self.declare_storage();
            self.declare_shared();
        }
        let mut end = 0;
        for at in 0..self.random.between(2, 4) {
            let ty = match at {
                0 => Ty::Vector(Uint, 4),
                1 if self.palette[1].is_matrix() && self.random.chance(50) => self.palette[1],
                _ => self.part_type(128),
            };
            if let Some(member) = self.member(Home::Uniform, ty, &mut end) {
                self.expose(member, Access::Read);
            }
        }
        for at in 0..self.random.between(1, 3) {
            let ty = if at == 0 { UINT } else { self.part_type(24) };
            let variable = self.initialised(Home::Private, ty);
            self.expose(variable, Access::Write);
        }
    }

    fn initialised(&mut self, home: Home, ty: Ty) -> usize {
        let variable = self.declare(home, ty);
        self.program.variables[variable].initial = Some(self.constant(ty));
        variable
    }

    /// Adds a member to a buffer of `end` words, if it fits with room for the trace and the sink.
    fn member(&mut self, home: Home, ty: Ty, end: &mut u32) -> Option<usize> {
        let (member, mut grown) = (self.initialised(home, ty), *end);
        Layout::of(self.types(), &self.program.variables[member]).place(ty, &mut grown);
        (grown <= BUFFER_WORDS - 64).then(|| {
            *end = grown;
            member
        })
    }

    /// The element or lane that belongs to this invocation, counting from `turn`.
    pub(super) fn own(&self, variable: usize, turn: u32) -> Expr {
        let id = self.program.variable(0);
        let index = if turn == 0 { id } else { id.infix("+", Expr::number(Uint, turn as i32)) };
        self.program.variable(variable).index(self.types(), index, true)
    }

    /// A type with a part for each invocation.
    fn divisible_type(&mut self) -> Ty {
        let count = self.program.invocations;
        if count > 1 && self.random.chance(50) {
            return Ty::Vector(self.random.pick(&[Int, Uint, Float]), count);
        }
        let element = self.part_type(24);
        self.program.types.array(element, count)
    }

    /// A place of this invocation's own that outlasts the shader.
    fn result(&mut self, home: Home, ty: Ty) -> Expr {
        let count = self.program.invocations;
        let divided = self.program.is_per_vertex(home) || home == Home::Storage && count > 1;
        let ty = if divided { self.program.types.array(ty, count) } else { ty };
        let variable = self.initialised(home, ty);
        if divided { self.own(variable, 0) } else { self.program.variable(variable) }
    }

    fn declare_sink(&mut self, home: Home) {
        if !self.exact {
            let ty = Ty::Vector(Float, self.random.between(2, 4));
            self.sink = Some(self.result(home, ty));
        }
    }

    fn declare_storage(&mut self) {
        let compute = self.program.stage == Stage::Compute;
        let mut end = 0;
        for _ in 0..if compute { self.random.between(2, 4) } else { self.random.below(3) } {
            let alone = compute && self.program.invocations == 1;
            let divided = compute && !alone && self.random.chance(60);
            let ty = if divided { self.divisible_type() } else { self.part_type(128) };
            let Some(member) = self.member(Home::Storage, ty, &mut end) else { continue };
            let access = if alone || divided { Access::Write } else { self.common_access(ty) };
            let place = if divided { self.own(member, 0) } else { self.program.variable(member) };
            self.roots.push(Root::new(member, place, access));
        }
    }

    /// A way for all invocations to use all of a variable at once.
    pub(super) fn common_access(&mut self, ty: Ty) -> Access {
        let integers = self.types().holds(ty, Int) || self.types().holds(ty, Uint);
        if integers && self.random.chance(45) {
            Access::Atomic(self.random.pick(&ATOMICS[1..]))
        } else {
            Access::Read
        }
    }

    fn declare_runtime_array(&mut self) -> bool {
        let fields = vec![self.part_type(24), self.part_type(24), UINT];
        if !languages_agree(self.types(), &fields) {
            return false;
        }
        self.program.types.structs.push(fields);
        let element = Ty::Struct(self.types().structs.len() - 1);
        let ty = self.program.types.array(element, self.program.invocations.max(3));
        let Some(array) = self.member(Home::RuntimeArray, ty, &mut 0) else { return false };
        self.trace = self.own(array, 0).part(self.types(), 2);
        for field in 0..2 {
            let alone = self.program.invocations == 1;
            let place = if alone { self.any_element(array) } else { self.own(array, 0) };
            self.roots.push(Root::new(array, place.part(self.types(), field), Access::Write));
        }
        let length = Op::Length.of(INT, [self.program.variable(array)]);
        self.roots.push(Root::new(0, length, Access::Read));
        true
    }

    fn declare_shared(&mut self) {
        let likelihood = if self.program.invocations > 1 { 70 } else { 8 };
        for _ in 0..2 {
            if self.random.chance(likelihood) {
                let ty = self.divisible_type();
                self.declare(Home::Shared, ty);
            }
        }
    }

    fn varying_type(&mut self, structs: bool, matrices: bool) -> Ty {
        let types = &self.program.types;
        let fitting = self.palette.iter().copied().filter(|&ty| {
            let allowed = match types.innermost(ty) {
                Ty::Struct(_) => structs,
                Ty::Matrix(..) => matrices,
                _ => true,
            };
            let nested = matches!(ty, Ty::Array(_)) && types.part(ty, 0) != types.innermost(ty);
            allowed && (matrices || !nested) && !types.holds(ty, Bool) && types.locations(ty) <= 6
        });
        match self.random.among(fitting) {
            Some(ty) if self.random.chance(70) => ty,
            _ => {
                Ty::Vector(self.random.pick(&[Float, Float, Int, Uint]), self.random.between(1, 4))
            }
        }
    }

    /// Declares an input or output, as an array of vertices where the stage has them.
    fn varying(&mut self, home: Home, ty: Ty) {
        let input = matches!(home, Home::Input(_));
        if !self.program.is_per_vertex(home) {
            let variable = self.declare(home, ty);
            return self.expose(variable, if input { Access::Read } else { Access::Write });
        }
        let ty = self.program.types.array(ty, if input { 3 } else { self.program.invocations });
        let variable = self.declare(home, ty);
        if input {
            self.roots.push(Root::new(variable, self.any_element(variable), Access::Read));
        }
    }

    /// Declares clip and cull distances, and makes their types common.
    fn distances(&mut self, home: fn(Wire) -> Home, sizes: [u32; 2]) {
        for (wire, size) in [Wire::Clip, Wire::Cull].into_iter().zip(sizes) {
            if size > 0 {
                let ty = self.program.types.array(FLOAT, size);
                self.palette.extend([ty, ty]);
                self.varying(home(wire), ty);
            }
        }
    }

    fn declare_interface(&mut self) {
        let stage = self.program.stage;
        let (vertex, fragment) = (stage == Stage::Vertex, stage == Stage::Fragment);
        self.trace = self.result(Home::Output(Wire::Location), UINT);
        self.declare_sink(Home::Output(Wire::Location));
        for ty in [Ty::Vector(Float, 4), self.varying_type(!vertex, true)] {
            self.varying(Home::Input(Wire::Location), ty);
        }
        for _ in 0..if fragment { 1 } else { self.random.between(1, 2) } {
            // The compiler refuses struct outputs that the invocations of a patch share.
            let ty = self.varying_type(!fragment && stage != Stage::TessControl, !fragment);
            self.varying(Home::Output(Wire::Location), ty);
        }
        let clip = if self.random.chance(80) { self.random.between(1, 8) } else { 0 };
        let cull = if self.random.chance(45) { self.random.between(0, 8 - clip) } else { 0 };
        if !vertex && self.random.chance(70) {
            self.distances(Home::Input, [clip, cull]);
        }
        if !fragment {
            self.varying(Home::Output(Wire::Position), Ty::Vector(Float, 4));
            self.distances(Home::Output, [clip, cull]);
        }
        if stage == Stage::TessControl && self.random.chance(60) {
            self.declare(Home::Patch, Ty::Vector(Float, self.program.invocations));
        }
    }
}
