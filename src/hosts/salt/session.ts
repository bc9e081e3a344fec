import { Caches } from "../../base/caches.js";
import { Profile } from "../../base/diagnostics/profile.js";
import type { Value } from "../../base/values/value.js";
import { Keyring } from "../../secrets/keyring.js";
import { ENVIRONMENT_MARK } from "../../sources/environment-mark.js";
import type { AnyTree } from "../../workspace/dialects.js";
import { type Attempt, nodeOf, type Request, type RequestOptions } from "../../workspace/request.js";
import { pathsThatSaltDecrypts } from "./decrypt-pillar.js";
import { type Ask, hostInputs } from "./host-inputs.js";
import { PeerInputs } from "./peer-inputs.js";
import { profileLine } from "./profile-line.js";
import { refuseQueriesAcrossBranches } from "./reclass-queries.js";
import { type Remarks, withSecretsHidden } from "./remarks.js";
import type { HostRequest } from "./request.js";
import { checkSendable } from "./sendable.js";
import { Sources } from "./sources.js";
import { toWire } from "./wire.js";
import { type ServedWorkspace, Workspaces } from "./workspaces.js";

/** The share of a request's time for one run of gpg or sops, or for a deploy: what hangs is then named by its error. */
const SHARE_FOR_WAITING = 1 / 3;

/** Decrypting stops before the host would end the engine, so that the next request keeps what was decrypted. */
const SHARE_FOR_DECRYPTING = 0.8;

/** All that lasts from one request to the next. */
export class Session {
  private readonly caches = new Caches();
  private readonly sources = new Sources(this.caches);
  private readonly workspaces: Workspaces;

  constructor(private readonly ask: Ask) {
    this.workspaces = new Workspaces(this.caches, this.sources, () => new PeerInputs(ask, this.caches));
  }

  /** The result as JSON. */
  answer(request: HostRequest, remarks: Remarks): string {
    const start = performance.now();
    const profile = new Profile();
    try {
      const result = this.result(request, profile, remarks);
      const json = toWire(result);
      checkSendable(result, json);
      return json;
    } finally {
      // The host's clock also counts our start and its own work, so it may find slow what we would not.
      const isSlow = request.slow !== undefined && (performance.now() - start) / 1000 > request.slow / 10;
      if (isSlow) remarks.profile = profileLine(profile, this.caches);
    }
  }

  close(): void {
    this.sources.close();
  }

  private result(request: HostRequest, profile: Profile, remarks: Remarks): Value {
    const { want, timeout } = request;
    const deadline = Date.now() + timeout * SHARE_FOR_DECRYPTING * 1000;
    if (want === "update") return this.sources.update(request);
    if (want === "sources") return this.sources.describe(request);
    const served = profile.measure("finding files", undefined, () => this.workspaces.workspaceFor(request, remarks));
    if (want === "nodes") return served.workspace.whenQuiet({ ids: [] }, (one) => one.nodeIds());
    const attempt = this.attempt(request, served, profile, deadline);
    const node = nodeOf(attempt);
    remarks.add(attempt.diagnostics);
    return want === "pillar" ? node.extPillar() : node.top();
  }

  private attempt(
    asked: HostRequest,
    { workspace, peers }: ServedWorkspace,
    profile: Profile,
    deadline: number,
  ): Attempt {
    const { id, stanza } = asked;
    const { sopsAgeKeyFile, sopsKeyServices } = stanza;
    const patience = asked.timeout * SHARE_FOR_WAITING;
    const keysIn = (gpgKeydir: string | undefined): Keyring =>
      new Keyring({ gpgKeydir, sopsAgeKeyFile, sopsKeyServices, timeout: patience, deadline }, this.caches);
    let tree: AnyTree;
    const options: RequestOptions = {
      profile,
      showsRevision: true,
      // A recording stands in for Salt, and must add no minion to the real one's.
      ids: [],
      keys: keysIn(stanza.gpgKeydir),
      refusesCiphertext: !stanza.isDecryptedLater,
      hostDecrypts: pathsThatSaltDecrypts(stanza.master),
      inputsOf: (peer) => peers.inputsOf(peer, stanza.pillarForQueries, tree),
      inputsVersion: () => peers.version(),
    };
    peers.begin(id);
    const resolve = (begun: Request): Attempt => {
      // A plain pillar names the gpg renderer where it wants one, and that means Salt's keys.
      const takesSaltKeys = begun.tree.kind === "plain" && stanza.gpgKeydir === undefined;
      const request = takesSaltKeys ? workspace.request({ ...options, keys: keysIn(stanza.saltKeydir) }) : begun;
      tree = request.tree;
      const inputs = hostInputs(this.ask, asked, tree);
      // Orchestration asks for the pillar of the master's own id, which needs no node.
      const needsNoNode = asked.isMaster && tree.findNode(id) === undefined;
      const attempt = needsNoNode ? request.attemptWithoutNode(id, inputs) : request.attempt(id, inputs);
      if (request.queries > 0 && stanza.storage?.classes.branch === ENVIRONMENT_MARK) {
        refuseQueriesAcrossBranches(request, id);
      }
      return withSecretsHidden(attempt, request);
    };
    return workspace.whenQuiet(options, resolve, patience * 1000);
  }
}
