//! Chooses types and constants.

use super::*;
use crate::layout::languages_agree;

impl Builder {
    pub(super) fn choose_palette(&mut self) {
        let matrix = self.matrix_type();
        self.palette = vec![self.vector_type(), matrix];
        for _ in 0..self.random.between(2, 4) {
            let ty = if self.random.chance(55) { self.struct_type() } else { self.array_type() };
            self.palette.push(ty);
        }
        if self.random.chance(25) {
            let element = self.part_type(24);
            let length = 70u32.div_ceil(self.types().components(element)) + self.random.below(3);
            let long = self.program.types.array(element, length);
            self.palette.push(long);
            if self.random.chance(35) {
                self.program.types.structs.push(vec![long, UINT]);
                self.palette.push(Ty::Struct(self.types().structs.len() - 1));
            }
        }
    }

    pub(super) fn scalar(&mut self) -> Scalar {
        self.random.weighted(&[(4, Float), (3, Int), (3, Uint), (1, Bool)])
    }

    pub(super) fn vector_type(&mut self) -> Ty {
        Ty::Vector(self.scalar(), self.random.between(2, 4))
    }

    pub(super) fn matrix_type(&mut self) -> Ty {
        let (columns, square) = (self.random.between(2, 4), self.random.chance(20));
        Ty::Matrix(columns, if square { columns } else { self.random.between(2, 4) })
    }

    /// A type of at most so many components, which is mostly one of the palette.
    pub(super) fn part_type(&mut self, limit: u32) -> Ty {
        let types = &self.program.types;
        let fitting = self.palette.iter().copied().filter(|&ty| types.components(ty) <= limit);
        match self.random.among(fitting) {
            Some(ty) if self.random.chance(60) => ty,
            _ if self.random.chance(40) => self.vector_type(),
            _ => Ty::Vector(self.scalar(), 1),
        }
    }

    /// A type for a variable here, which is smaller where code runs often.
    pub(super) fn any_type(&mut self) -> Ty {
        if self.random.chance(6) {
            return self.matrix_type();
        }
        self.part_type(if self.context.repeats <= 4 && self.affords(400) { 128 } else { 16 })
    }

    fn array_type(&mut self) -> Ty {
        let (element, length) = (self.part_type(14), self.random.pick(&[1, 2, 2, 3, 3, 4, 5]));
        let length = length.min(40 / self.types().components(element));
        self.program.types.array(element, length)
    }

    fn struct_type(&mut self) -> Ty {
        let mut fields = Vec::new();
        for _ in 0..self.random.between(2, 4) {
            let field = match self.random.among(fields.iter().copied()) {
                Some(twin) if self.random.chance(35) => twin,
                _ if self.random.chance(20) => self.array_type(),
                _ => self.part_type(20),
            };
            fields.push(field);
            let components: u32 = fields.iter().map(|&ty| self.types().components(ty)).sum();
            if components > 48 || !languages_agree(self.types(), &fields) {
                fields.pop();
            }
        }
        self.program.types.structs.push(fields);
        Ty::Struct(self.types().structs.len() - 1)
    }

    pub(super) fn constant(&mut self, ty: Ty) -> Expr {
        let random = &mut self.random;
        Expr::constant(&self.program.types, ty, &mut |scalar| match scalar {
            Int | Uint if random.chance(5) => random.word() as i32 | 1,
            Int | Float => random.below(24) as i32 - 8,
            Uint | Bool => random.below(24) as i32,
        })
    }
}
