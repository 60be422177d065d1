//! The bridge's side of a reader's process. Messages go both ways as their length and then their
//! bytes.

use std::{
    env,
    io::{self, BufReader, Read, Write},
    process::{Child, ChildStdin, Command, Stdio},
    sync::{
        Arc, Weak,
        mpsc::{self, Receiver},
    },
    thread,
};

use super::{Order, Report};
use crate::readers;

/// Marks the child.
pub const VARIABLE: &str = "PICO_BRIDGE_READER";

pub struct Process {
    child: Child,
    orders: ChildStdin,
    /// The file that the child has kept from its last order.
    kept: Weak<Vec<u8>>,
    pub(super) reports: Receiver<Report>,
}

impl Process {
    /// The child's first message names its readers, so that an upgraded binary is not taken for
    /// this one.
    pub fn start() -> io::Result<Self> {
        let mut command = Command::new(env::current_exe()?);
        command
            .env(VARIABLE, "1")
            .env_remove("PICO_API_KEY")
            .env_remove("PICO_BRIDGE_TOKEN");
        // A Ctrl-C at a terminal must reach only the bridge, which then ends its readers.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let (orders, output) = child
            .stdin
            .take()
            .zip(child.stdout.take())
            .ok_or(io::ErrorKind::BrokenPipe)?;
        let (sender, reports) = mpsc::sync_channel(1024);
        let process = Self {
            child,
            orders,
            kept: Weak::new(),
            reports,
        };

        let mut output = BufReader::with_capacity(1 << 16, output);
        if read_message(&mut output)? != readers::versions().as_bytes() {
            return Err(io::Error::other(
                "the program on the disk is another version",
            ));
        }
        thread::Builder::new().spawn(move || -> Option<()> {
            loop {
                sender
                    .send(postcard::from_bytes(&read_message(&mut output).ok()?).ok()?)
                    .ok()?;
            }
        })?;
        Ok(process)
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    /// Gives the child an order, and the file that it is for unless the child has kept that.
    pub fn send(&mut self, order: &Order, bytes: &Arc<Vec<u8>>) -> io::Result<()> {
        let is_kept = self.kept.ptr_eq(&Arc::downgrade(bytes));
        self.kept = if order.is_one_of_many() {
            Arc::downgrade(bytes)
        } else {
            Weak::new()
        };
        let message = postcard::to_stdvec(&(order, is_kept)).map_err(io::Error::other)?;
        write_message(&mut self.orders, &message)?;
        write_message(&mut self.orders, if is_kept { &[] } else { bytes })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub fn write_message(stream: &mut impl Write, message: &[u8]) -> io::Result<()> {
    stream.write_all(&(message.len() as u64).to_le_bytes())?;
    stream.write_all(message)
}

pub fn read_message(stream: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 8];
    stream.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    let mut message = Vec::with_capacity(length.min(1 << 24) as usize);
    if stream.take(length).read_to_end(&mut message)? as u64 == length {
        Ok(message)
    } else {
        Err(io::ErrorKind::UnexpectedEof.into())
    }
}
