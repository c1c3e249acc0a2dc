//! The parts that typing rules and meanings share.

use crate::internal::*;

pub fn numeric(p: &dyn Program, value: Value) -> Result<Numeric, String> {
    p.numeric_of(value).ok_or_else(|| "expected a scalar or a vector".into())
}

pub fn exactly(p: &dyn Program, value: Value, wanted: Numeric) -> Checked {
    if p.numeric_of(value) == Some(wanted) {
        Ok(())
    } else {
        Err(format!("expected {}", wanted.keyword()))
    }
}

pub fn optional(p: &dyn Program, value: Option<Value>, wanted: Numeric) -> Checked {
    value.map_or(Ok(()), |value| exactly(p, value, wanted))
}

pub fn condition(p: &dyn Program, value: Value) -> Checked {
    exactly(p, value, Scalar::Bool.times(1))
}

pub fn integers(p: &dyn Program, value: Value, lanes: u8) -> Checked {
    let found = numeric(p, value)?;
    ensure(
        found.scalar.is_index() && found.lanes == lanes,
        "expected integers, with another number of lanes",
    )
}

pub fn index(p: &dyn Program, value: Value) -> Checked {
    integers(p, value, 1)
}

pub fn vector(p: &dyn Program, ty: TypeId) -> Result<Numeric, String> {
    p.numeric(ty).filter(|numeric| numeric.lanes > 1).ok_or_else(|| "expected a vector".into())
}

pub fn stage(p: &dyn Program, wanted: Stage) -> Checked {
    if p.stage() == wanted { Ok(()) } else { Err(format!("only a {wanted} shader can do this")) }
}

/// The type of `lanes` picked from `of`.
pub fn picked(of: Numeric, lanes: &[u8]) -> Result<Numeric, String> {
    ensure((1..=4).contains(&lanes.len()), "expected one to four lanes")?;
    ensure(lanes.iter().all(|&lane| lane < of.lanes), "a lane is out of range")?;
    Ok(of.scalar.times(lanes.len() as u8))
}

pub fn distinct(lanes: &[u8]) -> Checked {
    ensure(
        lanes.iter().enumerate().all(|(at, lane)| !lanes[..at].contains(lane)),
        "a lane is written twice",
    )
}

/// The type of a place, or of one lane of it.
pub fn target(p: &dyn Program, place: Place, lane: Option<Value>) -> Result<Numeric, String> {
    match lane {
        Some(lane) => {
            index(p, lane).and_then(|()| Ok(vector(p, p.type_at(place))?.scalar.times(1)))
        }
        None => p.numeric(p.type_at(place)).ok_or_else(|| "expected a scalar or a vector".into()),
    }
}

/// The address of a place, or of one lane of it.
pub fn target_address(m: &Machine, place: Place, lane: Option<Value>) -> Result<Address, Trap> {
    let address = m.address(place);
    let Some(lane) = lane else { return Ok(address.clone()) };
    let Numeric { scalar, lanes } = held(m, place)?;
    if address.scatter.is_empty() {
        return storage::indexed(address, m.get(lane)[0], lanes.into(), scalar.bytes());
    }
    Cells::holds(Op::Ge, m.get(lane)[0], 0)?;
    Ok(Cells::below(m.get(lane)[0], lanes.into())
        .map_or_else(Address::nowhere, |lane| address.at(lane * scalar.bytes())))
}

/// Checks a block's parameters, and what it yields if it reaches its end.
pub fn block(p: &dyn Program, block: Block, params: &[TypeId], results: &[TypeId]) -> Checked {
    let block = p.block(block);
    let have = |values: &[Value], types: &[TypeId]| {
        values.iter().map(|&value| p.type_of(value)).eq(types.iter().copied())
    };
    ensure(have(&block.params, params), "a block has the wrong parameters")?;
    ensure(block.diverges || have(&block.results, results), "a block yields the wrong types")
}

pub fn statements(p: &dyn Program, blocks: &[Block]) -> Checked {
    blocks.iter().try_for_each(|&inner| block(p, inner, &[], &[]))
}

/// The one value that a block with no parameters yields.
pub fn expression(p: &dyn Program, block: Block) -> Result<Value, String> {
    match (&p.block(block).params[..], &p.block(block).results[..]) {
        ([], &[value]) => Ok(value),
        _ => Err("a block must yield one value".into()),
    }
}

/// The condition that a block has yielded first.
pub fn decision(left: &Left) -> Result<bool, Trap> {
    let word = left.values.first().and_then(|datum| datum[0].bits());
    Ok(word.ok_or_else(|| Trap::undefined("a condition is undefined"))? != 0)
}

/// What a meaning relies on because its typing rule has checked it.
pub fn typed<T>(found: Option<T>) -> Result<T, Trap> {
    found.ok_or_else(|| Trap::Missing("an operand has the wrong type".into()))
}

/// The type of a scalar or a vector, or of a matrix's columns.
pub fn column(m: &Machine, value: Value) -> Result<Numeric, Trap> {
    typed(m.program.column(m.program.type_of(value)))
}

/// The type of the scalar or the vector in a place.
pub fn held(m: &Machine, place: Place) -> Result<Numeric, Trap> {
    typed(m.program.numeric(m.program.type_at(place)))
}
