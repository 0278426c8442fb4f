import type { asking as english } from '../en/asking';

export const asking: typeof english = {
  beforeInstall: {
    screen: '安装之前',
    title: '装了会不会出问题？',
    label: '软件包名称，或别人让你运行的 pip 命令',
    example: 'pip install -U xformers',
    hint: '也可以把 requirements.txt 或自定义节点的文件夹拖到这里。检查会启动此环境的 Python 来询问安装程序，不会做任何更改。',
    idle: '检查完成。只有你在这里询问的内容才会到软件源查询。',
    check: '检查一下',
    chooseFolder: '选择文件夹',
    drop: '松开即可检查这个依赖文件或自定义节点',
    noEnvironment: '还没有选择 Python 环境',
    noEnvironmentHint: '请在列表中选择一个，或添加你的应用所在的文件夹。',
    subject: (subject) => `检查对象：${subject}`,
    working: '正在推算会有哪些变化…',
    downloading: (packages) => `正在下载 ${packages.join('、')} 以便细查…`,
    unchanged: '不会安装任何东西。下载的内容放在临时文件夹里，用完即删。',
    cancel: '取消',
    refused: '无法检查',
    unjudged: '未能判断',
    packages: (count) => `会发生变化的 ${String(count)} 个软件包`,
  },
  canItCompile: {
    title: '能编译吗？',
    hint: '有些扩展包要在你的电脑上编译，这需要与 torch 匹配的 CUDA Toolkit 和 C++ 编译器。',
    check: '查一查',
  },
};
