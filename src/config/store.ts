// toolscout's own settings: what the user chose to have remembered. A stored format: see docs/sessions.md.
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type Conf from 'conf';
import * as z from 'zod';
import { keepLineEnds } from '../platform/line-ends.ts';
import { withFileLock } from '../platform/lock.ts';
import { writeWholeFile } from '../platform/write.ts';
import type { ProjectFolders } from '../types/config.ts';
import type { JsonObject } from '../types/tools.ts';
import { JsonFile, jsonBoolean, jsonString, jsonStrings, OBJECT } from './json-file.ts';

export interface UserSettings {
  portable: boolean;
  semantic: boolean;
  discoveryCache: boolean;
  pins: string[];
  mcpServers: JsonObject;
}

/** What is remembered for one folder. */
export interface ProjectSettings {
  /** Fingerprints of the entries in the project's own files that the user trusts. */
  trusted: string[];
  /** For each tool that is always allowed, a digest of the definition that was approved. */
  approvals: Record<string, string>;
  disabledServers: string[];
  mcpServers: JsonObject;
}

interface StoredSettings extends UserSettings {
  version: 1;
  projects: Record<string, Partial<ProjectSettings>>;
}

const DEFAULTS: StoredSettings = {
  version: 1,
  portable: false,
  semantic: false,
  discoveryCache: false,
  pins: [],
  mcpServers: {},
  projects: {},
};
const PROJECT_DEFAULTS: ProjectSettings = { trusted: [], approvals: {}, disabledServers: [], mcpServers: {} };

const servers = z.record(z.string(), z.unknown(), OBJECT);
const project = z.looseObject(
  {
    trusted: jsonStrings,
    approvals: z.record(z.string(), jsonString),
    disabledServers: jsonStrings,
    mcpServers: servers,
  },
  OBJECT,
);
const schema = z.looseObject(
  {
    version: z.literal(1, {
      error: ({ input }) =>
        typeof input === 'number' && input > 1
          ? 'is from a newer toolscout. Upgrade to read it'
          : 'must be the number 1',
    }),
    portable: jsonBoolean,
    semantic: jsonBoolean,
    discoveryCache: jsonBoolean,
    pins: jsonStrings,
    mcpServers: servers,
    projects: z.record(z.string(), project.partial(), OBJECT),
  },
  OBJECT,
);

/** Reads at the start and after each of its own changes, so that a session's settings hold still between those. */
export class Store {
  readonly path: string;
  readonly #folder: string;
  readonly #projectFolders: ProjectFolders;
  #settings = DEFAULTS;
  #file: JsonFile | undefined;

  constructor(folder: string, ...projectFolders: ProjectFolders) {
    this.path = join(folder, 'settings.json');
    this.#folder = folder;
    this.#projectFolders = projectFolders;
    this.#read();
  }

  get user(): Readonly<UserSettings> {
    return this.#settings;
  }

  /** What holds in the whole project. New approvals go to the root, so there they replace a subfolder's. */
  get project(): Readonly<Pick<ProjectSettings, 'approvals' | 'disabledServers'>> {
    const all = this.#projectFolders.map((folder) => this.forFolder(folder));
    return {
      approvals: Object.assign({}, ...all.map(({ approvals }) => approvals).reverse()),
      disabledServers: all.flatMap(({ disabledServers }) => disabledServers),
    };
  }

  forFolder(folder: string): Readonly<ProjectSettings> {
    return { ...PROJECT_DEFAULTS, ...this.#settings.projects[folder] };
  }

  /** The file as it was read, in which a mistake in a server's entry can be given its line. */
  get file(): JsonFile | undefined {
    return this.#file;
  }

  /** `change` gets what is on disk now, so that other processes' choices are kept. */
  updateUser<Key extends keyof UserSettings>(key: Key, change: (value: UserSettings[Key]) => UserSettings[Key]): void {
    this.#write((conf) => conf.set(key, change(conf.store[key])));
  }

  updateProject<Key extends keyof ProjectSettings>(
    key: Key,
    change: (value: ProjectSettings[Key]) => ProjectSettings[Key],
    folder = this.#projectFolders[0],
  ): void {
    this.#write((conf) => {
      const projects = conf.get('projects');
      const own = { ...PROJECT_DEFAULTS, ...projects[folder] };
      conf.set('projects', { ...projects, [folder]: { ...own, [key]: change(own[key]) } });
    });
  }

  /** To take something back, for whichever folders of the project it was stored. */
  updateEachFolder<Key extends keyof ProjectSettings>(
    key: Key,
    change: (value: ProjectSettings[Key]) => ProjectSettings[Key],
  ): void {
    for (const folder of this.#projectFolders)
      if (this.#settings.projects[folder]) this.updateProject(key, change, folder);
  }

  /** conf's own reading would turn what is not UTF-8 into other characters, and the next write would keep those. */
  #read(): StoredSettings {
    this.#file = JsonFile.find(this.path);
    const stored = (this.#file?.read(schema.partial()) ?? {}) as StoredSettings;
    this.#settings = { ...DEFAULTS, ...stored };
    return stored;
  }

  #write(change: (conf: Conf<StoredSettings>) => void): void {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    withFileLock(this.path, () => {
      change(
        openConf({ cwd: this.#folder, configName: 'settings', defaults: DEFAULTS, deserialize: () => this.#read() }),
      );
      this.#read();
    });
  }
}

/** The library is a file of its own in the build, which is loaded for the first change. */
function openConf(options: ConstructorParameters<typeof Conf<StoredSettings>>[0]): Conf<StoredSettings> {
  const Base: typeof Conf = createRequire(import.meta.url)('#conf').default;
  /** conf's own way of writing takes a short write for a whole one. Each of its changes goes through this setter. */
  class SettingsFile extends Base<StoredSettings> {
    override get store(): StoredSettings {
      return super.store;
    }

    override set store(settings: StoredSettings) {
      const old = existsSync(this.path) ? readFileSync(this.path, 'utf8') : '';
      writeWholeFile(this.path, keepLineEnds(old, JSON.stringify(settings, undefined, '\t')), { isPrivate: true });
    }
  }
  return new SettingsFile(options);
}
