export const NODEGROUPS = {
  webs: "web*",
  either: "web* or db*",
  ids: ["db1", "web1"],
  words: "db1 web1",
  others: ["db1", "db2"],
  pattern: "web[0-9]",
  listed: ["G@os:Debian", "and", "not", "db*"],
  outer: "N@either and G@os:Debian",
  loop: "N@loop",
  dangling: "N@nope or web*",
  empty: [],
  number: 1,
  wraps_ids: "N@words",
};

function each(matcher, targets) {
  return targets.map((target) => [matcher, target]);
}

/** Pairs of a matcher and a target. */
export const TARGETS = [
  ...each("glob", ["*", "web1", "Web1", "web?", "web[0-9]", "web[!1]", "web", "web[", 1]),
  ...each("pcre", ["web", "eb", "web\\d$", "(?i)WEB", "db|web", "(", 1]),
  ...each("list", ["web1", "a,web1", "a,web1,b", "web1,a", "a, web1", "web11", ["web1"], ["a"], 1]),
  ...each("grain", [
    ...["os:Debian", "os:deb*", "OS:Debian", "os", "os:", "nope:*", "release:12", "virtual:true", "nothing:none"],
    ...[
      "roles:cache",
      "roles:db",
      "roles:0:web",
      "roles:-1:web",
      "url:http://a:80",
      "url:*:80",
      "nested:a",
      "nested:*",
    ],
    ...["nested:a:b:c", "nested:a:b", "nested:a:List:d", "nested:*:c", "nested:*:d", "nested:*:b:c", "nested:*:x"],
    ...["nested:empty:*", "*:Debian", "*:nope", "disks:name:sda", "disks:size", "disks:*sda*", "disks:1:size:10", 1],
  ]),
  ...each("grain_pcre", [
    "os:deb",
    "os:ian",
    "os:(?:Ubuntu|Debian)$",
    "roles:c.*",
    "os:*",
    "nested:*:c",
    "release:\\d+",
  ]),
  ...each("grain", ["nested:a:l*", "nested:A"]),
  ...each("pillar", ["app:port:80", "app:port:8", "app:name:shop?", "nope:1"]),
  ...each("pillar_pcre", ["app:port:8", "app:port:9"]),
  ...each("pillar_exact", ["app:name:shop*", "app:port:8*"]),
  ...each("ipcidr", [
    ...["10.1.2.3", "10.1.2.4", "10.0.0.0/8", "10.0.0.0/255.0.0.0", "10.1.2.3/8", "10.1.2.3/32", "11.0.0.0/8", "x"],
    ...["2001:DB8:0::1", "2001:db8::/32", "fe80::/10"],
  ]),
  ...each("nodegroup", [...Object.keys(NODEGROUPS), "nope"]),
  ...each("compound", [
    ...["web1", "web* and G@os:Debian", "db* or web* and db*", "web* or db* and db*", "( web* or db* ) and db*"],
    ...["not db*", "web* not db*", "not not web*", "not ( db* or web* )", "(web*)", "web* db*", "and web*", "web* and"],
    ...["( web*", "web* )", "( )", "not ( )", "( or web* )", "", "  web*  ", "not G@os", "not S@x", "X@web1", "G@"],
    ...["G|@os|Debian", "P@os:^deb", "I@app:port:80", "J@app:port:8.", "L@a,web1", "E@w.b", "S@10.0.0.0/8", "E@("],
    ...["N@webs", "not N@either", "N@either and db*", "N@outer and db*", "N@nope", "N@nope web*", "N@nope or web*"],
    ["web*", "and", "G@os:Debian"],
    1,
  ]),
];
