function words(text: string): readonly string[] {
  return text.trim().split(/\s+/);
}

/** What every machine runs. */
export const BASE_PRODUCTS = words("linux openssh salt rsyslog telegraf");

export const ROLE_PRODUCTS = words(`
  nova neutron keystone glance cinder heat horizon ironic octavia designate barbican manila aodh gnocchi ceilometer
  ceph galera rabbitmq memcached haproxy keepalived nginx apache etcd docker kubernetes jenkins gerrit aptly
  prometheus grafana kibana influxdb bind powerdns`);

export const COMPONENTS = words("server client control agent");

export const FEATURES = words("single cluster ssl audit backup ldap cache quota metrics proxy storage upgrade");

export const GROUPS = words("bind database queue identity logging limits policy pool");

export const NUMBER_KEYS = words(
  "port timeout workers max_retries report_interval max_pool_size ttl backlog weight rpc_threads",
);
export const SWITCH_KEYS = words("enabled debug ssl_verify managed persistent compression");
export const TEXT_KEYS = words(
  "engine driver auth_type user group protocol region_name backend log_level state_path host address url",
);

export const TEXTS = words(`
  mysql rabbit internal public admin default strict auto info warning https tcp roundrobin local file syslog`);

export const SITES = words("ams1 ams2 fra1 fra2 lon1 par1 prg1 waw1 nyc1 nyc2 sfo1 sea1 tor1 sao1 sin1 syd1");

export const ENVIRONMENTS = words("prod staging dev");

export const SITE_PARAMS = words(`
  cluster_domain cluster_vip_address cluster_public_host cluster_node01_address cluster_node02_address
  cluster_node03_address database_address message_queue_address cache_address salt_master_host
  mirror_host dns_server01 dns_server02 ntp_server log_host monitor_address control_gateway tenant_gateway`);

export const ENVIRONMENT_PARAMS = words(`
  openstack_version openstack_region cluster_protocol repo_channel log_level admin_email alert_receiver ca_name`);

export const NODE_PARAMS = words("node_hostname single_address tenant_address deploy_address");
