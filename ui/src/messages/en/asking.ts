export const asking = {
  beforeInstall: {
    screen: 'Before you install',
    title: 'Would it break anything?',
    label: 'A package, or a pip command that you were told to run',
    example: 'pip install -U xformers',
    hint: "You can also drop a requirements.txt or a custom node's folder here. The check starts this environment's Python to ask its installer, and changes nothing.",
    idle: 'Check finished. Only what you ask about here is looked up in the package index.',
    check: 'Check it',
    chooseFolder: 'Choose folder',
    drop: 'Drop a requirements file or a custom node to check it',
    noEnvironment: 'No Python environment is selected',
    noEnvironmentHint: 'Choose one in the list, or add the folder of your app.',
    subject: (subject: string) => `Asked about: ${subject}`,
    working: 'Working out what it would change…',
    downloading: (packages: string[]) => `Downloading ${packages.join(', ')} for a closer look…`,
    unchanged: 'Nothing is being installed. Downloads go to a temporary folder, and are deleted afterwards.',
    cancel: 'Cancel',
    refused: 'This could not be checked',
    unjudged: 'Not judged',
    packages: (count: number) =>
      count === 1 ? 'The package that would change' : `The ${String(count)} packages that would change`,
  },
  canItCompile: {
    title: 'Can it compile?',
    hint: 'Some add-ons are compiled on your computer, which needs a CUDA toolkit and a C++ compiler that go with torch.',
    check: 'Find out',
  },
};
