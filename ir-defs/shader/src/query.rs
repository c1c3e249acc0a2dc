//! Questions about a shader's types and values.

use crate::internal::*;

/// Questions about a shader's types and values, for any [`Program`].
pub trait Query {
    #[doc(hidden)]
    fn program(&self) -> &dyn Program;

    /// What the shader says of itself as a whole.
    ///
    /// # Panics
    /// On a program of another language.
    fn shader_header(&self) -> &Header {
        self.program().header_as().expect("the program is a shader")
    }

    /// The shader's stage.
    fn stage(&self) -> Stage {
        self.shader_header().stage
    }

    /// How many words of 32 bits a type takes.
    fn words(&self, ty: TypeId) -> u64 {
        self.program().bytes(ty).div_ceil(4)
    }

    /// A type, if it is a scalar or a vector, stored or not.
    fn numeric(&self, ty: TypeId) -> Option<Numeric> {
        let form: &dyn Syntax = self.program().ty(ty)?;
        form.to().copied().or_else(|| form.to().map(|of: &StoredVector| of.scalar.times(of.lanes)))
    }

    /// A value's type, if it is a scalar or a vector.
    fn numeric_of(&self, value: Value) -> Option<Numeric> {
        self.numeric(self.program().type_of(value))
    }

    /// A value's lanes, or zero if it is not a scalar or a vector.
    fn lanes(&self, value: Value) -> u8 {
        self.numeric_of(value).map_or(0, |numeric| numeric.lanes)
    }

    /// A type's shape, if it is a matrix, in a buffer or not.
    fn matrix(&self, ty: TypeId) -> Option<Matrix> {
        let p = self.program();
        p.type_as(ty).copied().or_else(|| p.type_as(ty).copied().map(StoredMatrix::matrix))
    }

    /// A scalar or a vector itself, or one column of a matrix.
    fn column(&self, ty: TypeId) -> Option<Numeric> {
        self.numeric(ty).or_else(|| self.matrix(ty).map(Matrix::column))
    }

    /// A value's type, if it is a matrix.
    fn matrix_of(&self, value: Value) -> Option<Matrix> {
        self.matrix(self.program().type_of(value))
    }

    /// The element and length of any kind of array.
    fn array(&self, ty: TypeId) -> Option<(TypeId, &Length)> {
        let p = self.program();
        let array = p.type_as::<Array>(ty).map(|array| (array.element, &array.length));
        array
            .or_else(|| p.type_as::<Sequence>(ty).map(|array| (array.element, &array.length)))
            .or_else(|| p.type_as::<Descriptors>(ty).map(|array| (array.element, &array.length)))
            .or_else(|| {
                p.type_as::<NestedDescriptors>(ty).map(|array| (array.element, &array.length))
            })
    }

    /// The types of a struct's fields, or of a record's members.
    fn fields(&self, ty: TypeId) -> Option<Vec<TypeId>> {
        let p = self.program();
        let fields =
            p.type_as::<Struct>(ty).map(|of| of.fields.iter().map(|field| field.ty).collect());
        fields
            .or_else(|| {
                p.type_as::<Record>(ty)
                    .map(|of| of.members.iter().map(|member| member.ty).collect())
            })
            .or_else(|| {
                Some(p.type_as::<PayloadStruct>(ty)?.fields.iter().map(|field| field.ty).collect())
            })
    }

    /// What is left of a type once all its arrays are indexed.
    fn innermost(&self, ty: TypeId) -> TypeId {
        self.array(ty).map_or(ty, |(element, _)| self.innermost(element))
    }

    /// Whether a type is an image, a sampler or another resource that is no buffer.
    fn is_opaque(&self, ty: TypeId) -> bool {
        let p = self.program();
        p.type_as::<Image>(ty).is_some()
            || p.type_as::<Sampler>(ty).is_some()
            || p.type_as::<SampledImage>(ty).is_some()
            || p.type_as::<AccelerationStructure>(ty).is_some()
            || p.type_as::<ForeignType>(ty).is_some()
    }

    /// Whether a type fits a variable that is not in a buffer.
    fn is_plain(&self, ty: TypeId) -> bool {
        let p = self.program();
        p.has_values(ty)
            || p.type_as::<StoredVector>(ty).is_some()
            || p.type_as::<Sequence>(ty).is_some_and(|sequence| sequence.stride.is_none())
    }

    /// Whether a type is made of numbers alone, and has a size that is known now.
    fn is_flattenable(&self, ty: TypeId) -> bool {
        if let Some((element, length)) = self.array(ty) {
            return matches!(length, Length::Fixed(_)) && self.is_flattenable(element);
        }
        let fields = self.fields(ty);
        fields.map_or(self.column(ty).is_some(), |fields| {
            fields.iter().all(|&field| self.is_flattenable(field))
        })
    }

    /// Whether `holds` is true of any scalar in a type.
    fn has_scalar(&self, ty: TypeId, holds: &dyn Fn(Scalar) -> bool) -> bool {
        let one = self.innermost(ty);
        let cooperative = || self.program().type_as::<CooperativeMatrix>(one).map(|of| of.scalar);
        match self.column(one).map(|column| column.scalar).or_else(cooperative) {
            Some(scalar) => holds(scalar),
            None => {
                self.fields(one).into_iter().flatten().any(|field| self.has_scalar(field, holds))
            }
        }
    }

    /// Each component of a type, in order, with the byte where it starts.
    fn components(&self, ty: TypeId) -> Vec<(Scalar, u32)> {
        let mut components = Vec::new();
        collect_components(self.program(), ty, 0, &mut components);
        components
    }

    /// How many components a type has.
    fn component_count(&self, ty: TypeId) -> u64 {
        if let Some(numeric) = self.numeric(ty) {
            numeric.lanes.into()
        } else if let Some(matrix) = self.matrix(ty) {
            (matrix.columns * matrix.rows).into()
        } else if let Some((element, length)) = self.array(ty) {
            self.component_count(element) * u64::from(length.count().unwrap_or(0))
        } else if let Some(fields) = self.fields(ty) {
            fields.into_iter().map(|field| self.component_count(field)).sum()
        } else if let Some(matrix) = self.program().type_as::<CooperativeMatrix>(ty) {
            matrix.share()
        } else {
            self.words(ty)
        }
    }

    /// The components of a value, if it is a constant or is constructed from up to 16 of them.
    fn known(&self, value: Value) -> Option<Datum> {
        if let Some(literal) = self.literal(value) {
            return Some(literal.datum());
        }
        let made = self.program().made_by::<Construct>(value);
        let parts = &made.filter(|made| self.component_count(made.ty) <= 16)?.parts;
        parts.iter().try_fold(Datum::default(), |mut all, &part| {
            all.extend(self.known(part)?.0);
            Some(all)
        })
    }

    /// A value, if it is a scalar constant.
    fn literal(&self, value: Value) -> Option<Literal> {
        self.program().made_by::<Constant>(value).map(|constant| constant.literal)
    }

    /// Whether other invocations may write to a place, or read it, while this one runs.
    fn is_shared(&self, place: impl Into<Place>) -> bool {
        let p = self.program();
        p.root(place).and_then(|var| p.variable(var)).is_none_or(|variable| variable.is_shared(p))
    }
}

impl Query for dyn Program {
    fn program(&self) -> &dyn Program {
        self
    }
}

fn collect_components(p: &dyn Program, ty: TypeId, start: u32, out: &mut Vec<(Scalar, u32)>) {
    if let Some(Numeric { scalar, lanes }) = p.numeric(ty) {
        out.extend((0..lanes.into()).map(|lane: u32| (scalar, start + lane * scalar.bytes())));
    } else if let Some(Matrix { scalar, columns, rows }) = p.matrix(ty) {
        let (across, down) = p
            .type_as::<StoredMatrix>(ty)
            .map_or((u32::from(rows) * scalar.bytes(), scalar.bytes()), |stored| stored.steps());
        for column in 0..u32::from(columns) {
            out.extend(
                (0..rows.into()).map(|row: u32| (scalar, start + column * across + row * down)),
            );
        }
    } else if let Some((element, length)) = p.array(ty).filter(|&(element, _)| p.words(element) > 0)
    {
        let step =
            p.type_as::<Sequence>(ty).map_or(p.bytes(element) as u32, |sequence| sequence.pitch(p));
        (0..length.count().unwrap_or(0))
            .for_each(|index| collect_components(p, element, start + index * step, out));
    } else if let Some(record) = p.type_as::<Record>(ty) {
        record
            .members
            .iter()
            .for_each(|member| collect_components(p, member.ty, start + member.offset, out));
    } else if let Some(fields) = p.fields(ty) {
        fields.into_iter().fold(start, |at, field| {
            collect_components(p, field, at, out);
            at + p.bytes(field) as u32
        });
    } else if let Some(matrix @ &CooperativeMatrix { scalar, .. }) = p.type_as(ty) {
        out.extend((0..matrix.share() as u32).map(|at| (scalar, start + at * scalar.bytes())));
    } else {
        out.extend((0..p.words(ty) as u32).map(|word| (Scalar::U32, start + 4 * word)));
    }
}
