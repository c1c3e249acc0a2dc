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
        b.emit(write);
    }
}

impl LoadAddresses {
    fn address<To: Target>(&mut self, b: &mut Builder<To>, index: Value) -> Option<Value> {
        let Read { place, lanes, scalar } = b.made_by(index).cloned()?;
        let (source, ty) = (Some((b.current(), place, lanes[0])), b.emit(scalar::U32.times(4)));
        let place =
            (*self.register.get_or_insert_with(|| b.declare("a0", AddressRegister { ty }))).into();
        let found = self.loaded.iter().position(|&loaded| loaded == source);
        let lanes = List::from_slice(&[found.unwrap_or(self.loads % 4) as u8]);
        if found.is_none() {
            (self.loaded[self.loads % 4], self.loads) = (source, self.loads + 1);
            let (ty, operands) = (b.type_of(index), List::from_slice(&[index.into()]));
            let value = b.emit(VertexAlu { op: VertexOp::Mova, ty, operands, saturate: false });
            b.emit(Write { place, lanes: lanes.clone(), value });
        }
        Some(b.emit(Read { place, lanes, scalar }))
    }
}

refuses! { LoadAddresses:
    PixelAlu => "only a pixel shader has this instruction";
    Kill => "only a pixel shader can discard";
    Derivative => "only a pixel shader has derivatives";
}
