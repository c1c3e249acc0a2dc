use crate::support::arrays::{Elements, Loops, tabulate};
use nanoshade_ir::prelude::*;

/// Turns constructors that flatten and convert their arguments into ones whose parts fit exactly.
///
/// ```text
/// mat2(v3, i)    =>    mat2(v3.xy, vec2(v3.z, float(i)))
/// ```
///
/// GLSL's constructors, and HLSL's initialiser lists and casts between aggregates, all come here.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct ExpandConstructors;

needs!(pub Target: Loops { MakeStruct, ExtractField });

impl<To: Target> Rule<Compose, To> for ExpandConstructors {
    fn lower(&mut self, Compose { ty, parts }: Compose, b: &mut Lowering<Self, To>) -> Value {
        Components::of(&parts).take(b, ty)
    }
}

impl<To: Target> Rule<Diagonal, To> for ExpandConstructors {
    fn lower(&mut self, Diagonal { ty, value }: Diagonal, b: &mut Lowering<Self, To>) -> Value {
        let Some(Matrix { scalar, columns, rows }) = b.matrix(ty) else {
            return b.expected("a matrix");
        };
        let zero = b.constant(Literal::new(scalar, 0));
        let column = |column| {
            (0..rows).map(|row| if row == column { value } else { zero }).collect::<Values>()
        };
        let parts = (0..columns).map(|index| b.vector(&column(index))).collect();
        b.emit(Construct { ty, parts })
    }
}

/// What is left of the arguments: a stack of values, each with how many of its parts are used up.
struct Components(Vec<(Value, u32)>);

impl Components {
    fn of(values: &[Value]) -> Self {
        Self(values.iter().rev().map(|&value| (value, 0)).collect())
    }

    /// A value of type `ty`, from the next components.
    fn take<To: Target>(&mut self, b: &mut Builder<To>, ty: TypeId) -> Value {
        if b.error().is_some() {
            return b.expected("no error");
        }
        if let Some((whole, _)) = self.0.pop_if(|(next, used)| *used == 0 && b.type_of(*next) == ty)
        {
            return whole;
        }
        if let Some(numeric) = b.numeric(ty) {
            self.take_lanes(b, numeric)
        } else if let Some(matrix) = b.matrix(ty) {
            let parts = (0..matrix.columns).map(|_| self.take_lanes(b, matrix.column())).collect();
            b.emit(Construct { ty, parts })
        } else if let Some((element, length)) = b.array(ty) {
            self.take_array(b, ty, element, length.count().unwrap_or(0))
        } else {
            let fields =
                b.fields(ty).into_iter().flatten().map(|field| self.take(b, field)).collect();
            b.emit(MakeStruct { ty, fields })
        }
    }

    fn take_array<To: Target>(
        &mut self,
        b: &mut Builder<To>,
        ty: TypeId,
        element: TypeId,
        length: u32,
    ) -> Value {
        let lines_up = |ty| {
            b.array(ty).is_some_and(|(from, count)| {
                count.count() == Some(length)
                    && b.component_count(from) == b.component_count(element)
            })
        };
        if let Some((array, _)) =
            self.0.pop_if(|(next, used)| *used == 0 && lines_up(b.type_of(*next)))
        {
            let elements = Elements::of(b, array);
            return tabulate(b, ty, |b, index| Self::of(&[elements.at(b, index)]).take(b, element));
        }
        let parts =
            (0..length).map_while(|_| b.error().is_none().then(|| self.take(b, element))).collect();
        b.emit(Construct { ty, parts })
    }

    fn take_lanes<To: Target>(&mut self, b: &mut Builder<To>, wanted: Numeric) -> Value {
        let (mut parts, mut missing) = (Values::new(), wanted.lanes);
        while let Some((next, used)) = self.0.pop_if(|_| missing > 0) {
            let (lanes, first) = (b.lanes(next), used as u8);
            if lanes == 0 {
                self.open(b, next, used);
                continue;
            }
            let end = lanes.min(first + missing);
            let run = b.swizzle(next, &(first..end).collect::<List<_>>());
            parts.push(b.convert(wanted.scalar, run));
            missing -= end - first;
            if end < lanes {
                self.0.push((next, end.into()));
            }
        }
        b.vector(&parts)
    }

    /// Puts part `index` of an aggregate on the stack, above the rest of it.
    fn open<To: Target>(&mut self, b: &mut Builder<To>, aggregate: Value, index: u32) {
        let ty = b.type_of(aggregate);
        let fields = b.type_as::<Struct>(ty).map(|of| of.fields.len() as u32);
        let elements =
            b.matrix(ty).map(|matrix| matrix.columns.into()).or_else(|| b.array(ty)?.1.count());
        if index < fields.or(elements).unwrap_or(0) && b.words(ty) > 0 {
            let part = match fields {
                Some(_) => b.emit(ExtractField { value: aggregate, field: index }),
                None => b.extract(aggregate, index),
            };
            self.0.extend([(aggregate, index + 1), (part, 0)]);
        }
    }
}
