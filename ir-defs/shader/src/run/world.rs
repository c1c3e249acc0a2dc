//! What is outside one invocation.

use super::*;
use std::any::Any;

/// What is outside one invocation: [made up](super::run), or unknown to a prover.
pub trait World: Any {
    /// The next of the variables that all invocations share, in the order of their declarations.
    fn shared(&mut self, memory: &mut Memory, bytes: u64) -> Result<Address, Trap>;

    /// A buffer whose type has `bytes`. Unless it `is_shared`, nothing writes it.
    fn buffer(
        &mut self,
        memory: &mut Memory,
        id: BufferId,
        bytes: u64,
        is_shared: bool,
    ) -> Result<Address, Trap>;

    /// Hears what the shader says of a resource.
    fn declare(&mut self, _resource: Bound, _qualifiers: &[Qualifier]) {}

    /// Hears of an input or an output.
    fn connect(&mut self, _direction: Direction, _pins: &[Pin]) {}

    /// What a wire of a vertex carries into the stage.
    fn input(&mut self, vertex: u32, carrier: Carrier) -> Cell;

    /// The value of a specialisation constant.
    fn constant(&self, id: u32, default: Literal) -> Cell;

    /// Takes what each wire of each vertex carries out of the stage.
    fn outputs(&mut self, wires: Vec<(u32, Carrier, Cell)>);

    /// Takes any other event.
    fn hand_on(&mut self, event: Event);

    /// A `u32` that is another after each [`Event::Call`], so that no two calls need get the same answer.
    fn occasion(&mut self) -> Cell;

    /// The byte of [`DEVICE_MEMORY`] that an address with these two words stands for.
    fn locate(&mut self, low: Cell, high: Cell) -> Cell;

    /// Drops the fragment, whose writes are lost from now on.
    fn discard(&mut self, memory: &mut Memory);

    /// Whether the fragment has been dropped, as a `bool`.
    fn is_helper(&mut self) -> Cell;

    /// Offers a value to the other invocations, which see it after the next pause.
    fn post(&mut self, value: Datum);

    /// Whether all four fragments were at the last pause.
    fn is_quad_together(&mut self) -> bool;

    /// This fragment's position in its quad, and what all four posted, if they were together.
    fn quad(&mut self) -> Option<(usize, [Datum; 4])>;

    /// This invocation's position in its subgroup and, if that is defined, what each that was active posted.
    fn subgroup(&mut self) -> (usize, Option<Vec<Option<Datum>>>);

    /// One component of what a texture gives for some integers and floats.
    fn texture(&mut self, scalar: Scalar, question: &[Cell], floats: &[Cell])
    -> Result<Cell, Trap>;

    /// The four components of a [`Texel`].
    fn read_texel(&mut self, scalar: Scalar, texel: &[Cell]) -> Result<Datum, Trap>;

    /// Sets them.
    fn write_texel(&mut self, scalar: Scalar, texel: &[Cell], value: Datum) -> Result<(), Trap>;
}
