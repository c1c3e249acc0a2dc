//! Values as rows of scalars.

use nanoshade_ir::prelude::*;

needs!(pub Scalars: Core { ExtractField, Compose });

/// Each component of a value that is made of numbers.
pub fn scalars_of<To: Scalars>(b: &mut Builder<To>, value: Value) -> Vec<Value> {
    let ty = b.type_of(value);
    let count = b
        .array(ty)
        .and_then(|(_, length)| length.count())
        .or(b.matrix(ty).map(|matrix| matrix.columns.into()));
    let parts: Values = match (b.fields(ty), count) {
        (Some(fields), _) => {
            (0..fields.len() as u32).map(|field| b.emit(ExtractField { value, field })).collect()
        }
        (_, Some(count)) => (0..count).map(|index| b.extract(value, index)).collect(),
        _ => return b.split(value).into_vec(),
    };
    parts.into_iter().flat_map(|part| scalars_of(b, part)).collect()
}

/// A value of type `ty` from its components, each of which is converted.
pub fn composed<To: Scalars>(b: &mut Builder<To>, ty: TypeId, scalars: &[Value]) -> Value {
    let Some(Numeric { scalar, .. }) = b.numeric(ty) else {
        return b.emit(Compose { ty, parts: scalars.into() });
    };
    let lanes: Values = scalars.iter().map(|&lane| b.convert(scalar, lane)).collect();
    b.vector(&lanes)
}
