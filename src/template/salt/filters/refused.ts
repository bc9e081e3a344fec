import type { Definitions } from "../../../jinja/python/builtins.js";
import { unsupported } from "../../../jinja/python/fuel.js";
import type { PyValue } from "../../../jinja/python/objects.js";

const REFUSED: readonly (readonly [reason: string, names: string])[] = [
  ["it reaches the network", "dns_check http_query"],
  ["it reads the machine that it runs on", "file_hashsum get_uid is_bin_file is_empty is_text_file list_files which"],
  [
    "it draws random numbers, so the pillar would change at every refresh",
    "gen_mac rand_str random_hash random_sample random_shuffle random_str",
  ],
  [
    "it gives Python's bytes, which templates here do not have",
    "json_decode_dict json_decode_list json_encode_dict json_encode_list mac_str_to_bytes to_bytes",
  ],
];

/** Salt's filters that are left out on purpose. Each fails with its name and the reason. */
export const REFUSED_FILTERS: Definitions<PyValue> = Object.fromEntries(
  REFUSED.flatMap(([reason, names]) =>
    names.split(" ").map((name) => [name, { variadic: () => unsupported(`Salt's filter "${name}"`, reason) }]),
  ),
);
