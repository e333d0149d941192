//! Reads each door's camera, and shows its newest frame to that door's visits.

mod rtsp;
mod web;

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use engine::visit::{CameraView, Scene};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::mqtt::door_topic;
use super::{Entrance, Frame, Outputs, Visits};
use crate::service::database::Database;
use crate::service::error::{Error, Result};
use crate::service::events::{Action, Entry};
use crate::service::memory::{Account, Caller, Door, DoorTable, DoorTerms, Registry};
use crate::service::metrics::Metrics;
use crate::service::work::Workers;

/// At most ten frames a second are looked at.
const FRAME_TIME: Duration = Duration::from_millis(95);
/// A camera that gives no good frame for this long is connected to again.
const LONGEST_STALL: Duration = Duration::from_secs(8);
const PAUSE: Duration = Duration::from_secs(1);
/// A replica that is still not the leader this long after its database has answered lets go of the cameras.
const HANDOVER: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);
const LARGEST_PREVIEW: usize = 640;

/// Holds only the newest frame, so a slow reader skips those between.
type Frames = watch::Sender<Bytes>;

pub struct Cameras {
    pub(in crate::service) database: Arc<Database>,
    pub(in crate::service) table: Arc<DoorTable>,
    pub(in crate::service) collections: Arc<Registry>,
    pub(in crate::service) workers: Arc<Workers>,
    pub(in crate::service) visits: Arc<Visits>,
    pub(in crate::service) outputs: Arc<Outputs>,
    pub(in crate::service) metrics: Arc<Metrics>,
    /// By door, for the cameras that this process reads: the newest good frame, or `None` while it is down.
    pub(in crate::service) latest: Mutex<HashMap<String, Option<Bytes>>>,
}

impl Cameras {
    /// Of several replicas, the leader reads them. It goes on while the database is away, as other doors do.
    pub async fn run(self: Arc<Self>, is_leader: watch::Receiver<bool>) {
        let mut tasks = JoinSet::new();
        let mut readers: HashMap<(String, String), AbortHandle> = HashMap::new();
        let mut last_led = None;
        loop {
            if *is_leader.borrow() {
                last_led = Some(Instant::now());
            }
            let reads = last_led.is_some_and(|time: Instant| time.elapsed() < self.database.age() + HANDOVER);
            let site = self.table.site();
            let cameras = site.doors.values().filter_map(|door| Some((door.name.clone(), door.terms.camera.clone()?)));
            let wanted: std::collections::HashSet<_> = cameras.filter(|_| reads).collect();
            for ((door, _), reader) in readers.extract_if(|camera, _| !wanted.contains(camera)) {
                reader.abort();
                self.latest.lock().remove(&door);
                self.metrics.set_camera(&door, None);
            }
            for (door, url) in wanted {
                readers.entry((door.clone(), url.clone())).or_insert_with(|| tasks.spawn(self.clone().read(door, url)));
            }
            while tasks.try_join_next().is_some() {}
            sleep(TICK).await;
        }
    }

    pub async fn picture(&self, caller: &Caller, door: &Door) -> Result<Vec<u8>> {
        let frame = self.latest.lock().get(&door.name).cloned().flatten().ok_or(Error::NoFrame)?;
        let view = view_of(&door.terms);
        let draw = move || {
            let picture = view.upright(&frame)?;
            let grey = picture.grey();
            let step = grey.width().max(grey.height()).div_ceil(LARGEST_PREVIEW);
            Ok(grey.resized(grey.width().div_ceil(step), grey.height().div_ceil(step)).to_png())
        };
        self.workers.run(caller, draw).await
    }

    async fn read(self: Arc<Self>, door: String, url: String) {
        loop {
            let frames = Frames::default();
            let newest = frames.subscribe();
            let source = async {
                if url.starts_with("rtsp") { rtsp::read(&url, &frames).await } else { web::read(&url, &frames).await }
            };
            let Err(cause) = tokio::select! {
                ended = source => ended,
                ended = self.watch(&door, newest) => ended,
            };
            self.note(&door, Err(&cause));
            sleep(PAUSE).await;
        }
    }

    async fn watch(&self, door: &str, mut newest: watch::Receiver<Bytes>) -> Result<Infallible, String> {
        let scene = Arc::new(Mutex::new(Scene::default()));
        let mut last_good = Instant::now();
        let mut fault = "it sends no picture".to_owned();
        loop {
            if timeout(LONGEST_STALL.saturating_sub(last_good.elapsed()), newest.changed()).await.is_err()
                || last_good.elapsed() > LONGEST_STALL
            {
                return Err(fault);
            }
            let began = Instant::now();
            let frame = newest.borrow_and_update().clone();
            match self.look(door, frame.clone(), scene.clone()).await {
                Err(Error::Picture(cause)) => fault = format!("its pictures cannot be read: {cause}"),
                // Anything else is no fault of the camera's.
                _ => {
                    last_good = Instant::now();
                    fault = "it has stopped sending pictures".into();
                    self.note(door, Ok(frame));
                }
            }
            sleep_until(began + FRAME_TIME).await;
        }
    }

    async fn look(&self, name: &str, file: Bytes, scene: Arc<Mutex<Scene>>) -> Result<()> {
        self.database.check_current()?;
        let Some(door) = self.table.find(name) else { return Ok(()) };
        let collection = self.collections.get(&door.collection)?;
        let account = Account::of_door(&door.id);
        let files = [file.clone()];
        let visits = self.visits.clone();
        let metrics = self.metrics.clone();
        let look = move || {
            let mut view = view_of(&door.terms);
            view.min_face = view.min_face.or(collection.settings().min_face.map(|pixels| pixels as f32));
            if let Some(observation) = scene.lock().observe(&collection.model, &view, &file)? {
                let frame = Frame { file: &file, observation: &observation, embeddings: Vec::new(), claim: None };
                visits.see(&Entrance::of_camera(door), &collection, frame);
            }
            Ok(())
        };
        self.workers.run_for_door(account, &files, move || metrics.time("camera_frame", look)).await
    }

    /// Tells of a camera that has come up or gone down.
    fn note(&self, name: &str, frame: Result<Bytes, &str>) {
        let is_up = frame.is_ok();
        let was_up = self.latest.lock().insert(name.into(), frame.clone().ok()).map(|frame| frame.is_some());
        let Some(door) = self.table.find(name).filter(|_| was_up != Some(is_up)) else { return };
        if let Err(cause) = frame {
            tracing::warn!(door = name, cause, "a camera is down");
        }
        self.metrics.set_camera(name, Some(is_up));
        self.outputs.mqtt.set_state(door_topic(name, "camera"), if is_up { "ON" } else { "OFF" });
        let entry = Entry::new(Action::Camera).with_result(if is_up { "camera_up" } else { "camera_down" }).at(&door);
        self.outputs.announce_notice(Entry { detail: frame.err(), ..entry }, None);
    }
}

fn view_of(terms: &DoorTerms) -> CameraView {
    CameraView {
        aspect: terms.aspect,
        quarter_turns: usize::from(terms.rotation / 90),
        region: terms.region,
        min_face: terms.min_face.map(|size| size as f32),
    }
}
