use crate::internal::*;

/// Loads each index of a vertex shader into a component of the address register, unless one has it.
///
/// ```text
/// mul r1, c[4 + r0.x], v1    =>    mova a0.x, r0.x;  mul r1, c[4 + a0.x], v1
/// ```
#[derive(Default, Pass)]
pub struct LoadAddresses {
    register: Option<Var>,
    /// For each component, the block that loaded it and the component of a temporary that it copies.
    loaded: [Option<(Block, Place, u8)>; 4],
    loads: usize,
    /// For each component of a temporary, the block and the components of the integers that it got with.
    written: rustc_hash::FxHashMap<(Place, u8), (Block, List<u8>)>,
}

needs!(pub Target: nanopass::Ir { Times<scalar::U32>, AddressRegister, VertexAlu, Indexed, Read, Write });

impl<To: Target> Rule<Indexed, To> for LoadAddresses {
    fn lower(&mut self, mut indexed: Indexed, b: &mut Lowering<Self, To>) -> Place {
        for plus in indexed.indices.iter_mut().filter_map(|index| index.plus.as_mut()) {
            *plus = self.address(b, *plus).unwrap_or_else(|| b.expected("an index in a register"));
        }
        b.emit(indexed)
    }
}

impl<To: Target> Rule<Write, To> for LoadAddresses {
    fn lower(&mut self, write: Write, b: &mut Lowering<Self, To>) {
        for loaded in &mut self.loaded {
            loaded.take_if(|(_, place, lane)| *place == write.place && write.lanes.contains(lane));
        }
        let are_integers = b.numeric_of(write.value).is_some_and(|ty| ty.scalar.is_integer());
        for &lane in &write.lanes {
            let together = if are_integers { write.lanes.clone() } else { List::new() };
            self.written.insert((write.place, lane), (b.current(), together));
        }
        b.emit(write);
    }
}

impl LoadAddresses {
    fn address<To: Target>(&mut self, b: &mut Builder<To>, index: Value) -> Option<Value> {
        let Read { place: from, lanes, scalar } = b.made_by(index).cloned()?;
        let (block, ty) = (b.current(), b.emit(scalar::U32.times(4)));
        let place =
            (*self.register.get_or_insert_with(|| b.declare("a0", AddressRegister { ty }))).into();
        let find =
            |loaded: &[_]| loaded.iter().position(|&own| own == Some((block, from, lanes[0])));
        if find(&self.loaded).is_none() {
            let sources = self.companions(block, from, lanes[0]);
            let targets: List<_> =
                (0..sources.len()).map(|at| ((self.loads + at) % 4) as u8).collect();
            for (&target, &source) in targets.iter().zip(&sources) {
                self.loaded[usize::from(target)] = Some((block, from, source));
            }
            self.loads += sources.len();
            let indices = b.emit(Read { place: from, lanes: sources, scalar });
            let (ty, operands) = (b.type_of(indices), List::from_slice(&[indices.into()]));
            let value = b.emit(VertexAlu { op: VertexOp::Mova, ty, operands, saturate: false });
            b.emit(Write { place, lanes: targets, value });
        }
        Some(b.emit(Read { place, lanes: List::from_slice(&[find(&self.loaded)? as u8]), scalar }))
    }

    /// A component, and those that one instruction wrote with it. They are likely to be indices too.
    fn companions(&self, block: Block, place: Place, lane: u8) -> List<u8> {
        match self.written.get(&(place, lane)).filter(|own| own.0 == block && !own.1.is_empty()) {
            Some(own) => own
                .1
                .iter()
                .copied()
                .filter(|&other| self.written.get(&(place, other)) == Some(own))
                .collect(),
            None => List::from_slice(&[lane]),
        }
    }
}

refuses! { LoadAddresses:
    PixelAlu => "only a pixel shader has this instruction";
    Kill => "only a pixel shader can discard";
    Derivative => "only a pixel shader has derivatives";
}
