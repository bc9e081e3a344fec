import { onTestFinished, vi } from "vitest";
import { DecryptError } from "../../../src/secrets/failure.js";

export function failureOf(decrypt: () => unknown): DecryptError {
  try {
    decrypt();
  } catch (error) {
    if (error instanceof DecryptError) return error;
    throw error;
  }
  throw new Error("it was decrypted");
}

/** Sets variables until the test ends. */
export function setEnvironment(variables: Record<string, string | undefined>) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}
