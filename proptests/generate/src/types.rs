//! The types of generated programs.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    Int,
    Uint,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ty {
    Void,
    /// A scalar has one lane.
    Vector(Scalar, u32),
    /// GLSL's columns and rows, which are HLSL's rows and columns.
    Matrix(u32, u32),
    Array(usize),
    Struct(usize),
}

pub const BOOL: Ty = Ty::Vector(Scalar::Bool, 1);
pub const INT: Ty = Ty::Vector(Scalar::Int, 1);
pub const UINT: Ty = Ty::Vector(Scalar::Uint, 1);
pub const FLOAT: Ty = Ty::Vector(Scalar::Float, 1);

impl Ty {
    pub fn scalar(self) -> Option<Scalar> {
        match self {
            Ty::Vector(scalar, _) => Some(scalar),
            Ty::Matrix(..) => Some(Scalar::Float),
            _ => None,
        }
    }

    pub fn is_scalar(self) -> bool {
        matches!(self, Ty::Vector(_, 1))
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Ty::Vector(Scalar::Int | Scalar::Uint, _))
    }

    pub fn is_matrix(self) -> bool {
        matches!(self, Ty::Matrix(..))
    }

    pub fn is_aggregate(self) -> bool {
        matches!(self, Ty::Array(_) | Ty::Struct(_))
    }

    /// A vector's lanes, and one for any other type.
    pub fn lanes(self) -> u32 {
        if let Ty::Vector(_, lanes) = self { lanes } else { 1 }
    }

    /// The vector of as many lanes of another scalar.
    pub fn of(self, scalar: Scalar) -> Ty {
        Ty::Vector(scalar, self.lanes())
    }
}

/// A program's arrays and structs. Shrinking an entry changes every use of it at once.
#[derive(Clone, Debug, Default)]
pub struct Types {
    pub arrays: Vec<(Ty, u32)>,
    pub structs: Vec<Vec<Ty>>,
    /// The order of all matrices in structs: GLSL states it on the block, and HLSL on the field.
    pub row_major: bool,
}

impl Types {
    pub fn array(&mut self, element: Ty, length: u32) -> Ty {
        let known = self.arrays.iter().position(|&array| array == (element, length));
        Ty::Array(known.unwrap_or_else(|| {
            self.arrays.push((element, length));
            self.arrays.len() - 1
        }))
    }

    /// How many lanes, columns, elements or fields a type has. A scalar has none.
    pub fn count(&self, ty: Ty) -> u32 {
        match ty {
            Ty::Void | Ty::Vector(_, 1) => 0,
            Ty::Vector(_, count) | Ty::Matrix(count, _) => count,
            Ty::Array(id) => self.arrays[id].1,
            Ty::Struct(id) => self.structs[id].len() as u32,
        }
    }

    pub fn part(&self, ty: Ty, at: u32) -> Ty {
        match ty {
            Ty::Void => Ty::Void,
            Ty::Vector(scalar, _) => Ty::Vector(scalar, 1),
            Ty::Matrix(_, rows) => Ty::Vector(Scalar::Float, rows),
            Ty::Array(id) => self.arrays[id].0,
            Ty::Struct(id) => self.structs[id][at as usize],
        }
    }

    pub fn parts(&self, ty: Ty) -> impl Iterator<Item = Ty> {
        (0..self.count(ty)).map(move |at| self.part(ty, at))
    }

    /// What is left of a type without its array dimensions.
    pub fn innermost(&self, ty: Ty) -> Ty {
        if let Ty::Array(id) = ty { self.innermost(self.arrays[id].0) } else { ty }
    }

    /// The sum of a measure over the vectors and matrices in a type.
    fn total(&self, ty: Ty, measure: &impl Fn(Ty) -> u32) -> u32 {
        match ty {
            Ty::Void => 0,
            Ty::Array(id) => self.arrays[id].1 * self.total(self.arrays[id].0, measure),
            Ty::Struct(_) => self.parts(ty).map(|field| self.total(field, measure)).sum(),
            _ => measure(ty),
        }
    }

    pub fn components(&self, ty: Ty) -> u32 {
        self.total(ty, &|ty| if let Ty::Matrix(c, r) = ty { c * r } else { ty.lanes() })
    }

    pub fn locations(&self, ty: Ty) -> u32 {
        self.total(ty, &|ty| if let Ty::Matrix(columns, _) = ty { columns } else { 1 })
    }

    pub fn has_matrix(&self, ty: Ty) -> bool {
        self.total(ty, &|ty| ty.is_matrix().into()) > 0
    }

    pub fn holds(&self, ty: Ty, scalar: Scalar) -> bool {
        self.reaches(ty, Ty::Vector(scalar, 1))
    }

    /// The scalar of each component, in order.
    pub fn scalars(&self, ty: Ty) -> Vec<Scalar> {
        match ty.scalar() {
            Some(scalar) => vec![scalar; self.components(ty) as usize],
            None => self.parts(ty).flat_map(|part| self.scalars(part)).collect(),
        }
    }

    /// Whether fields, indices and swizzles lead from one type to another.
    pub fn reaches(&self, from: Ty, to: Ty) -> bool {
        from == to
            || match from {
                Ty::Void => false,
                Ty::Vector(scalar, lanes) => to == to.of(scalar) && to.lanes() <= lanes,
                Ty::Struct(_) => self.parts(from).any(|field| self.reaches(field, to)),
                _ => self.reaches(self.part(from, 0), to),
            }
    }
}
