//! Putting vectors, matrices and arrays together, and taking them apart.

use crate::internal::*;

instruction!(Construct, |e, Construct { ty, parts }| {
    e.refuse_handles(*ty)?;
    if let Some(constant) = e.narrowed_constant() {
        return Ok(constant);
    }
    let mut ids = e.ids(parts)?;
    if let Some(vector) = e.program.numeric(*ty) {
        if ids.len() == vector.lanes.into() && ids.iter().all(|&id| id == ids[0]) {
            return Ok(Known::Splat(ids[0], None));
        }
        // A constant vector lists its lanes, where a constructor may take shorter vectors.
        let lanes =
            ids.iter().flat_map(|id| e.constants.parts(*id).unwrap_or(std::slice::from_ref(id)));
        ids = lanes.copied().collect();
    }
    let ty = e.ty(*ty)?;
    Ok(Known::Id(e.composite(ty, &ids)))
});

instruction!(Extract, |e, &Extract { value, index }| {
    e.refuse_handles(e.result()?)?;
    if let Some(&Known::Splat(scalar, _)) = e.known.get(value.index()) {
        return Ok(scalar);
    }
    let (whole, ty) = (e.id(value)?, e.ty(e.result()?)?);
    Ok(e.extract(ty, whole, index))
});

instruction!(Swizzle, |e, Swizzle { vector, lanes }| {
    let id = e.id(*vector)?;
    let constant = |&lane: &u8| e.constants.parts(id)?.get(usize::from(lane)).copied();
    if let Some(parts) = lanes.iter().map(constant).collect::<Option<Ids>>() {
        return e.ty(e.result()?).map(|ty| e.composite(ty, &parts));
    }
    let lanes: Ids = lanes.iter().map(|&lane| lane.into()).collect();
    e.apply(Code::VectorShuffle, &[*vector, *vector], &lanes)
});

instruction!(Insert, |e, Insert { vector, lanes, value }| {
    if let [lane] = lanes[..] {
        return e.apply(Code::CompositeInsert, &[*value, *vector], &[lane.into()]);
    }
    let width = e.program.lanes(*vector);
    let source = |lane: u8| match lanes.iter().position(|&written| written == lane) {
        Some(position) => u32::from(width) + position as u32,
        None => lane.into(),
    };
    e.apply(Code::VectorShuffle, &[*vector, *value], &(0..width).map(source).collect::<Ids>())
});

instruction!(ExtractLane, |e, form| e.apply(
    Code::VectorExtractDynamic,
    &[form.vector, form.lane],
    &[]
));

instruction!(InsertLane, |e, form| {
    e.apply(Code::VectorInsertDynamic, &[form.vector, form.value, form.lane], &[])
});

impl Emitter<'_> {
    /// Part `index` of a composite. The part has the type `ty`.
    pub(crate) fn extract(&mut self, ty: Id, whole: Id, index: u32) -> Id {
        let constant =
            self.constants.parts(whole).and_then(|parts| parts.get(index as usize)).copied();
        constant.unwrap_or_else(|| self.out.value(Code::CompositeExtract, ty, &[whole, index]))
    }

    /// An array of vectors of type `ty` and of `shape`, from another or from its transpose.
    pub(crate) fn rebuild_matrix(
        &mut self,
        from: Id,
        ty: Id,
        shape: Matrix,
        transpose: bool,
    ) -> Id {
        let (cell, vector) = (self.numeric(shape.scalar.times(1)), self.numeric(shape.column()));
        let column = |column: u32| {
            if !transpose {
                return self.extract(vector, from, column);
            }
            let read = |row| self.out.value(Code::CompositeExtract, cell, &[from, row, column]);
            let cells: Ids = (0..shape.rows.into()).map(read).collect();
            self.composite(vector, &cells)
        };
        let columns: Ids = (0..shape.columns.into()).map(column).collect();
        self.composite(ty, &columns)
    }
}
