// What the build does with the packages that it bundles: alters a few under guard, and collects their licences.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The folder and name of the package that holds a file, and the file's path inside it. Undefined for our own. */
function locate(path) {
  const pattern = /^(?<folder>.*node_modules\/(?<name>(?:@[^/]+\/)?[^/]+))\/(?<file>.+)$/;
  return pattern.exec(path.replaceAll('\\', '/'))?.groups;
}

const readManifest = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

const toStaleError = ({ name, file }, cause) => ({
  text: `The alteration of ${name}/${file} is out of date: ${cause}. Review it in build/alterations.js.`,
});

/**
 * An esbuild plugin that replaces text in files of dependencies. It fails the build if a package is not the version
 * that was reviewed, if the text is gone, or if the file is no longer bundled.
 */
export const alterDependencies = (alterations) => ({
  name: 'alter-dependencies',
  setup(bundler) {
    const unused = new Set(alterations);

    bundler.onLoad({ filter: /node_modules/ }, ({ path }) => {
      const { folder, name, file } = locate(path) ?? {};
      const alteration = alterations.find((each) => each.name === name && each.file === file);
      if (!alteration) return undefined;
      unused.delete(alteration);

      const { version } = readManifest(folder);
      if (version !== alteration.version)
        return { errors: [toStaleError(alteration, `it is for version ${alteration.version}, not ${version}`)] };

      let contents = readFileSync(path, 'utf8');
      for (const [old, replacement] of Object.entries(alteration.replace)) {
        if (!contents.includes(old)) return { errors: [toStaleError(alteration, `the file no longer has \`${old}\``)] };
        contents = contents.replaceAll(old, () => replacement);
      }
      return { contents };
    });

    // A build that has already failed may not have reached every file.
    bundler.onEnd(({ errors }) => ({
      errors: errors.length > 0 ? [] : [...unused].map((each) => toStaleError(each, 'the file is no longer bundled')),
    }));
  },
});

function readLicence(folder) {
  const { name, version, license } = readManifest(folder);
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[sc]e|notice|copying)/i.test(file))
    .map((file) => readFileSync(join(folder, file), 'utf8').trim());
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}

/** The licences of the packages that these files belong to, as one text. */
export function collectLicences(paths) {
  const folders = new Set(paths.flatMap((path) => locate(path)?.folder ?? []));
  const licences = [...folders].sort().map(readLicence);
  return `${licences.join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}
