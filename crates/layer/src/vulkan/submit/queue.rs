//! What the layer keeps for one of the program's queues.

use ash::vk;
use parking_lot::Mutex;

use super::stream::OwnObjects;

pub struct Queue {
    pub handle: vk::Queue,
    pub family: u32,
    /// It is held for each call of the driver with this queue, since the layer's thread makes such calls too.
    pub access: Mutex<()>,
    /// The debug labels that were opened on the queue itself.
    pub own_labels: Mutex<Vec<String>>,
    /// Those that its command buffers have opened. One may be closed by a later command buffer.
    pub command_labels: Mutex<Vec<String>>,
    pub own_objects: Mutex<Option<OwnObjects>>,
}

impl Queue {
    pub fn new(handle: vk::Queue, family: u32) -> Self {
        Self {
            handle,
            family,
            access: Mutex::default(),
            own_labels: Mutex::default(),
            command_labels: Mutex::default(),
            own_objects: Mutex::default(),
        }
    }
}
