//! The connection to the site's MQTT broker. Every replica has its own.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::http::Uri;
use parking_lot::Mutex;
use rumqttc::{AsyncClient, Event, LastWill, MqttOptions, Packet, Publish, QoS, TlsConfiguration, Transport};

use super::home_assistant;
use crate::service::clock::Clock;
use crate::service::memory::{Broker, DoorTable, Site};
use crate::service::{address, names};
use crate::tls;

pub const STATUS_TOPIC: &str = "eigengate/status";
const DOORS_TOPIC: &str = "eigengate/doors/";
/// A connection that has gone silent is noticed within twice this, before an opening in its queue is stale.
const KEEP_ALIVE: Duration = Duration::from_secs(2);
const PAUSE: Duration = Duration::from_secs(1);
/// Room for the discovery messages of every door at once.
const QUEUE: usize = 20_000;

pub struct Mqtt {
    table: Arc<DoorTable>,
    clock: Arc<Clock>,
    /// Or why there is none.
    client: Mutex<Result<AsyncClient, String>>,
    /// By topic: the states to publish again on each new connection.
    states: Mutex<HashMap<String, &'static str>>,
}

pub fn door_topic(door: &str, leaf: &str) -> String {
    format!("{DOORS_TOPIC}{door}/{leaf}")
}

impl Mqtt {
    pub fn new(table: Arc<DoorTable>, clock: Arc<Clock>) -> Self {
        Self { table, clock, client: Mutex::new(Err("it is not connected yet".into())), states: Mutex::default() }
    }

    pub fn fault(&self) -> Option<String> {
        self.client.lock().as_ref().err().cloned()
    }

    /// At most once, not retained, and only if the broker is there now.
    pub fn publish(&self, topic: &str, payload: &str) -> Result<(), String> {
        let client = self.client.lock();
        let client = client.as_ref().map_err(|cause| format!("the MQTT broker cannot be reached: {cause}"))?;
        client.try_publish(topic, QoS::AtMostOnce, false, payload).map_err(|_| "the MQTT broker is too slow".into())
    }

    /// Retained.
    pub fn set_state(&self, topic: String, state: &'static str) {
        if let Ok(client) = &*self.client.lock() {
            retain(client, &topic, state);
        }
        self.states.lock().insert(topic, state);
    }

    pub async fn run(self: Arc<Self>) {
        let mut sites = self.table.subscribe();
        loop {
            let broker = sites.borrow_and_update().settings.mqtt.clone();
            let Some(broker) = broker else {
                *self.client.lock() = Err("none is set".into());
                sites.changed().await.ok();
                continue;
            };
            let Err(cause) = self.stay_connected(&broker).await;
            if self.fault().as_ref() != Some(&cause) {
                tracing::warn!(cause, "not connected to the MQTT broker");
            }
            *self.client.lock() = Err(cause);
            tokio::time::sleep(PAUSE).await;
        }
    }

    /// Each connection has a new client, since an old one would send late what it still had in its queue.
    async fn stay_connected(&self, broker: &Broker) -> Result<Infallible, String> {
        let (client, mut connection) = AsyncClient::new(options(broker)?, QUEUE);
        connection.network_options.set_tcp_nodelay(true);
        let mut announced = Arc::<Site>::default();
        loop {
            // Pings make this return every few seconds.
            match connection.poll().await.map_err(|cause| cause.to_string())? {
                Event::Incoming(Packet::ConnAck(_)) => self.greet(&client),
                Event::Incoming(Packet::Publish(message)) => self.take(&client, &message),
                _ => {}
            }
            let site = self.table.site();
            if site.settings.mqtt.as_ref() != Some(broker) {
                return Err("its settings have changed".into());
            }
            if !Arc::ptr_eq(&site, &announced) {
                for (topic, payload) in home_assistant::changes(&announced, &site) {
                    retain(&client, &topic, &payload);
                }
                announced = site;
            }
        }
    }

    fn greet(&self, client: &AsyncClient) {
        for topic in [STATUS_TOPIC, &door_topic("+", "credential")] {
            client.try_subscribe(topic, QoS::AtMostOnce).ok();
        }
        retain(client, STATUS_TOPIC, "online");
        *self.client.lock() = Ok(client.clone());
        for (topic, state) in self.states.lock().iter() {
            retain(client, topic, state);
        }
    }

    fn take(&self, client: &AsyncClient, message: &Publish) {
        // Another replica's last will.
        if message.topic == STATUS_TOPIC && message.payload == "offline" {
            retain(client, STATUS_TOPIC, "online");
        }
        let door = message.topic.strip_prefix(DOORS_TOPIC).and_then(|rest| rest.strip_suffix("/credential"));
        // A retained number was presented at some earlier time.
        if let Some(door) = door.filter(|_| !message.retain).and_then(|name| self.table.find(name))
            && let Ok(hash) = self.table.site().hash_credential(&String::from_utf8_lossy(&message.payload))
        {
            self.table.present(&door.name, hash, self.clock.moment());
        }
    }
}

fn retain(client: &AsyncClient, topic: &str, payload: &str) {
    client.try_publish(topic, QoS::AtMostOnce, true, payload).ok();
}

fn options(broker: &Broker) -> Result<MqttOptions, String> {
    let uri: Uri = broker.url.parse().map_err(|_| "its address is damaged")?;
    let has_tls = uri.scheme_str() == Some("mqtts");
    let port = uri.port_u16().unwrap_or(if has_tls { 8883 } else { 1883 });
    let mut options = MqttOptions::new(format!("eigengate-{}", names::new_id()), address::host(&uri), port);
    options.set_keep_alive(KEEP_ALIVE).set_last_will(LastWill::new(STATUS_TOPIC, "offline", QoS::AtLeastOnce, true));
    if let Some(login) = address::login(&uri) {
        options.set_credentials(login.user, login.password);
    }
    if has_tls {
        options.set_transport(Transport::Tls(TlsConfiguration::Rustls(Arc::new(tls::trusting(broker.ca.as_deref())))));
    }
    Ok(options)
}
