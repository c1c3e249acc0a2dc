//! Work on every element of an array: written out if the array is short, and a loop if it is long.

use nanoshade_ir::prelude::*;

/// The most components in an array that is written out.
const SHORT: u64 = 32;

needs!(pub Loops: Core { Local, Forget, ElementOf, If, Loop, Break });

/// An array's length, if it is short enough to write out.
pub fn short_length(p: &dyn Program, array: TypeId) -> Option<u32> {
    match p.array(array)? {
        (_, &Length::Fixed(length)) if p.words(array).max(length.into()) <= SHORT => Some(length),
        _ => None,
    }
}

/// Emits `body` for each index of an array of type `array`.
pub fn for_each<I: Loops>(
    b: &mut Builder<I>,
    array: TypeId,
    mut body: impl FnMut(&mut Builder<I>, Value),
) {
    if let Some(length) = short_length(b.program(), array) {
        for index in 0..length {
            let index = b.constant(index);
            body(b, index);
        }
        return;
    }
    let Some((_, length)) = b.array(array) else { return b.fail_internally("expected an array") };
    let (length, zero) = (length.clone(), b.constant(0u32));
    let (length, counter) = (b.count(&length), b.local_with("index", zero));
    let body = b.nested(|b| {
        let index = b.load(counter);
        let in_range = b.math(Op::Lt, &[index, length]);
        let exit = b.nested(|b| b.emit(Break));
        b.unless(in_range, exit);
        body(b, index);
    });
    let continuing = b.nested(|b| {
        let index = b.load(counter);
        let next = b.math_with(Op::Add, index, 1);
        b.store(counter, next);
    });
    b.emit(Loop { hint: None, body, continuing });
}

/// An array of type `ty`, with what `element` gives at each index.
pub fn tabulate<I: Loops>(
    b: &mut Builder<I>,
    ty: TypeId,
    mut element: impl FnMut(&mut Builder<I>, Value) -> Value,
) -> Value {
    if short_length(b.program(), ty).is_some() {
        let mut parts = Values::new();
        for_each(b, ty, |b, index| parts.push(element(b, index)));
        return b.emit(Construct { ty, parts });
    }
    let array = b.local("array", ty);
    for_each(b, ty, |b, index| {
        let (value, place) = (element(b, index), b.expect_element(array, index));
        b.store(place, value);
    });
    b.load(array)
}

/// An array value, ready to be read at the indices of [`for_each`] and [`tabulate`].
pub enum Elements {
    Short(Value),
    Long(Var),
}

impl Elements {
    pub fn of<I: Loops>(b: &mut Builder<I>, array: Value) -> Self {
        match short_length(b.program(), b.type_of(array)) {
            Some(_) => Self::Short(array),
            None => Self::Long(b.local_with("array", array)),
        }
    }

    pub fn at<I: Loops>(&self, b: &mut Builder<I>, index: Value) -> Value {
        match (self, b.literal(index)) {
            (&Self::Short(array), Some(index)) => b.extract(array, index.bits()),
            (Self::Short(_), None) => b.expected("a constant index"),
            (&Self::Long(array), _) => {
                let place = b.expect_element(array, index);
                b.load(place)
            }
        }
    }
}
